{
  config,
  lib,
  pkgs,
  ...
}:
let
  inherit (lib) literalExpression mkOption types;

  cfg = config.services.luff;
  luffLib = import ../lib.nix lib;
  inherit (luffLib) defaults;

  parts = {
    ollama = "Ollama";
    searxng = "SearXNG";
    parser = "the web parser";
  };

  partOptions = part: title: {
    enable = mkOption {
      type = types.bool;
      default = cfg.${part}.url == null;
      defaultText = literalExpression "config.services.luff.${part}.url == null";
      description = "Whether to run ${title} on this machine.";
    };
    url = mkOption {
      type = types.nullOr luffLib.url;
      default = null;
      example = "http://server.lan:${toString defaults.ports.${part}}";
      description = "Where ${title} runs, if on another machine.";
    };
  };
in
{
  imports = [
    ./ollama.nix
    ./parser.nix
    ./searxng.nix
  ];

  options.services.luff = lib.mapAttrs partOptions parts // {
    enable = lib.mkEnableOption "luff's model server, search engine and web parser";

    package = luffLib.packageOption pkgs cfg.acceleration;

    acceleration = mkOption {
      type = luffLib.acceleration;
      # As nixpkgs' own Ollama chooses, so that enabling luff does not take its GPU away.
      default = lib.findFirst (gpu: pkgs.config."${gpu}Support" or false) "cpu" [
        "cuda"
        "rocm"
      ];
      defaultText = lib.literalMD "`cuda` or `rocm` where `nixpkgs.config` supports it, or else `cpu`";
      example = "cuda";
      description = "What models run on: `cuda` for NVIDIA cards, `rocm` for AMD cards, `vulkan` for most cards.";
    };

    model = mkOption {
      type = types.nonEmptyStr;
      default = defaults.coder;
      description = "The Ollama model that writes code.";
    };

    smallModel = mkOption {
      type = types.nonEmptyStr;
      default = defaults.smallModel;
      description = "The small Ollama model.";
    };

    context = mkOption {
      type = types.ints.between 4096 10000000;
      default = defaults.context;
      description = "The model's window, in tokens. The default fits a 24 GB card beside the default model.";
    };

    slots = mkOption {
      type = types.ints.between 1 32;
      default = 1;
      description = "Conversations that Ollama serves at once, and so builders that work at once. Each needs memory for a window of its own.";
    };

    clientSettings = mkOption {
      type = types.attrsOf (types.either types.str types.int);
      default = { };
      internal = true;
      description = "The settings that lead luff to these services. The home-manager module reads them.";
    };
  };

  config = lib.mkIf cfg.enable {
    assertions = lib.mapAttrsToList (part: title: {
      assertion = cfg.${part}.enable -> cfg.${part}.url == null;
      message = "luff cannot use ${title} both here and elsewhere. Remove services.luff.${part}.enable or services.luff.${part}.url.";
    }) parts;

    services.luff.clientSettings = lib.concatMapAttrs (
      part: _: lib.optionalAttrs (cfg.${part}.url != null) { "${part}Url" = cfg.${part}.url; }
    ) parts;
  };
}
