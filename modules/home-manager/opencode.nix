# Plain `opencode`, with luff loaded.
{
  config,
  lib,
  pkgs,
  ...
}:
let
  inherit (lib) mkOption types;
  inherit (import ../lib.nix lib) isHosted url;

  cfg = config.programs.luff;
  inherit (cfg.package) opencode;

  # A conversation uses the first of several servers.
  settings =
    cfg.settings
    // lib.optionalAttrs (cfg.settings.servers or [ ] != [ ]) {
      modelUrl = (lib.head cfg.settings.servers).url;
    };

  plain = import ../../nix/opencode-config.nix {
    inherit settings;
    inherit (cfg.opencode) providers;
    plugin = "${cfg.package}/lib/luff/dist/plugin";
  };

  environment = plain.environment // {
    OPENCODE_LUFF_COMMAND = builtins.toJSON [ (lib.getExe cfg.package) ];
  };

  wrapped =
    pkgs.writeShellScriptBin "opencode" ''
      unset "''${!OTEL_@}"
      export ${lib.escapeShellArgs (lib.mapAttrsToList (name: value: "${name}=${value}") environment)}
      export PATH=''${PATH:+$PATH:}${lib.makeBinPath cfg.package.programs}
      ${lib.optionalString (plain.nearbyHosts != [ ]) ''
        # A proxy that is set for the internet must not see prompts or memories meant for the user's own server.
        direct=''${NO_PROXY:-$no_proxy}
        direct=''${direct:+$direct,}${lib.escapeShellArg (lib.concatStringsSep "," plain.nearbyHosts)}
        export NO_PROXY=$direct no_proxy=$direct
      ''}
      exec ${lib.getExe opencode} "$@"
    ''
    // {
      inherit (opencode) version;
    };

  isUrl = name: {
    assertion = cfg.settings ? ${name} -> url.check cfg.settings.${name};
    message = "Set programs.luff.settings.${name} to an http or https URL.";
  };

  # The user's single values win, and the user's list entries come later, so theirs count.
  asDefaults = lib.mapAttrsRecursive (
    _: value: if lib.isList value then lib.mkBefore value else lib.mkDefault value
  );
in
{
  options.programs.luff.opencode = {
    enable = mkOption {
      type = types.bool;
      default = true;
      description = "Whether to install `opencode` and set it up with luff. The `luff` command works without this.";
    };
    providers = mkOption {
      type = types.listOf types.nonEmptyStr;
      default = [ ];
      example = [ "anthropic" ];
      description = "OpenCode providers that may see your code. All others but luff's own are denied.";
    };
  };

  config = lib.mkIf (cfg.enable && cfg.opencode.enable) {
    assertions = [
      {
        assertion = isHosted (cfg.settings.model or "") -> cfg.settings.hosted or false;
        message = "${cfg.settings.model} runs on Ollama's hosted service, which would see your code. Set programs.luff.settings.model to a local model, or set programs.luff.settings.hosted = true.";
      }
      {
        assertion = settings ? modelUrl -> cfg.settings ? model;
        message = "Plain OpenCode cannot ask a server for its model. Set programs.luff.settings.model.";
      }
      {
        assertion =
          config.programs.opencode.package == null
          || !lib.hasPrefix "1." (lib.getVersion config.programs.opencode.package);
        message = "luff needs OpenCode 2. Remove programs.opencode.package, or set programs.luff.opencode.enable = false.";
      }
      (isUrl "modelUrl")
      (isUrl "ob1Url")
      (isUrl "ollamaUrl")
      {
        assertion = lib.isInt (cfg.settings.context or 0);
        message = "Set programs.luff.settings.context to a number of tokens.";
      }
    ];

    warnings = lib.optional plain.isEmbedded "Only the luff command can start ${cfg.settings.model}, so plain opencode has no model. Set programs.luff.opencode.enable = false, or give programs.luff.settings.model a served one.";

    programs.opencode = {
      enable = true;
      package = lib.mkDefault wrapped;
      settings = asDefaults plain.config;
    };
  };
}
