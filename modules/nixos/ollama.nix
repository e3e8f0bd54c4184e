{
  config,
  lib,
  pkgs,
  ...
}:
let
  inherit (lib) mkDefault mkIf;
  inherit (import ../lib.nix lib) defaults isHosted localUrl;
  inherit (config.services) ollama;
  cfg = config.services.luff;
in
{
  config = lib.mkMerge [
    (mkIf (cfg.enable && (cfg.ollama.enable || cfg.ollama.url != null)) {
      services.luff.clientSettings = {
        inherit (cfg) smallModel context;
        parallel = mkIf (cfg.slots > 1) cfg.slots;
        # Without the prefix, owner/model would name an OpenCode provider.
        model = lib.optionalString (lib.hasInfix "/" cfg.model) "ollama/" + cfg.model;
      };

      assertions =
        map
          (option: {
            assertion = !isHosted cfg.${option};
            message = "${cfg.${option}} runs on Ollama's hosted service, which would see your code. Set services.luff.${option} to a local model.";
          })
          [
            "model"
            "smallModel"
          ];
    })

    (mkIf (cfg.enable && cfg.ollama.enable) {
      services.luff.clientSettings.ollamaUrl = mkDefault (localUrl ollama.host ollama.port);

      services.ollama = {
        enable = true;
        package = mkDefault pkgs."ollama-${cfg.acceleration}";
        port = mkDefault defaults.ports.ollama;
        loadModels = [
          cfg.model
          cfg.smallModel
        ];
        environmentVariables = lib.mapAttrs (_: mkDefault) {
          OLLAMA_NO_CLOUD = "1";
          OLLAMA_CONTEXT_LENGTH = toString cfg.context;
          OLLAMA_NUM_PARALLEL = toString cfg.slots;
          # The prompt cache goes with the model, and Ollama's own five minutes are shorter than many test suites.
          OLLAMA_KEEP_ALIVE = defaults.keepAlive;
        };
      };
    })
  ];
}
