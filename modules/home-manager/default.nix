{
  config,
  lib,
  pkgs,
  osConfig ? null,
  ...
}:
let
  inherit (lib) mkOption;

  cfg = config.programs.luff;
  luffLib = import ../lib.nix lib;
  json = pkgs.formats.json { };
  system = if osConfig.services.luff.enable or false then osConfig.services.luff else { };

  # The system's model, window and slots describe its Ollama, and would be wrong for another server.
  withSystem =
    own:
    removeAttrs (system.clientSettings or { }) (
      lib.optionals (own ? modelUrl || own ? servers) [
        "model"
        "context"
        "parallel"
      ]
    )
    // own;

  settingsFile = pkgs.runCommandLocal "luff-config.jsonc" { } ''
    export HOME=$TMPDIR XDG_CONFIG_HOME=$TMPDIR
    install -D ${json.generate "luff-config.json" cfg.settings} $TMPDIR/luff/config.jsonc
    if ! ${lib.getExe cfg.package} settings > /dev/null; then
      echo "Correct programs.luff.settings." >&2
      exit 1
    fi
    cp $TMPDIR/luff/config.jsonc $out
  '';
in
{
  imports = [ ./opencode.nix ];

  options.programs.luff = {
    enable = lib.mkEnableOption "luff, which hands a coding task to a local model and proves the result";

    package = luffLib.packageOption pkgs cfg.acceleration;

    acceleration = mkOption {
      type = luffLib.acceleration;
      default = system.acceleration or "cpu";
      defaultText = lib.literalExpression ''osConfig.services.luff.acceleration or "cpu"'';
      description = "What luff's embedded llama.cpp runs on.";
    };

    settings = mkOption {
      type = lib.types.attrsOf json.type;
      default = { };
      apply = withSystem;
      example = {
        attempts = 5;
        profile = "quality";
      };
      description = ''
        Written to {file}`$XDG_CONFIG_HOME/luff/config.jsonc`, and checked by luff at build time. Under NixOS, addresses,
        models, context size and slots default to those of `services.luff`.
      '';
    };
  };

  config = lib.mkIf cfg.enable {
    home.packages = [ cfg.package ];
    xdg.configFile."luff/config.jsonc" = lib.mkIf (cfg.settings != { }) { source = settingsFile; };
  };
}
