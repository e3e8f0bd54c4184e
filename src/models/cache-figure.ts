/** As OpenAI, Anthropic, Google, DeepSeek and llama.cpp name it. In a model's own words the quotes would be escaped. */
const FIGURE =
  /"(?:cached_tokens|cache_read_input_tokens|cachedContentTokenCount|prompt_cache_hit_tokens|cache_n)"\s*:\s*(\d+)\D/g
const OVERLAP_CHARS = 100

/** Reads a reply piece by piece. Each call gives the cached prompt tokens that it has reported so far, if any. */
export function cacheFigureReader(): (piece: string) => number | undefined {
  let tail = ""
  let figure: number | undefined
  return (piece) => {
    const text = tail + piece
    tail = text.slice(-OVERLAP_CHARS)
    for (const [, tokens] of text.matchAll(FIGURE)) figure = Math.max(figure ?? 0, Number(tokens))
    return figure
  }
}
