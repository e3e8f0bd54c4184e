{ machines, pkgs }:
let
  inherit (pkgs) lib;
  inherit (machines) blames equal evaluates;

  withPrograms =
    programs:
    (machines.home { programs = lib.recursiveUpdate { luff.enable = true; } programs; }).config;
  withSettings = settings: withPrograms { luff = { inherit settings; }; };
  opencodeOf = config: config.programs.opencode.settings;
  allowed =
    config: map ({ effect, resource, ... }: "${effect} ${resource}") (opencodeOf config).policies;

  plain = withPrograms { };
  alone = withPrograms { luff.opencode.enable = false; };

  merged = withPrograms {
    luff.opencode.providers = [ "anthropic" ];
    opencode.settings = {
      model = "anthropic/claude";
      plugins = [ "/my/plugin" ];
      agents.luff.system = "Mine.";
    };
  };

  onNixos =
    (machines.nixos {
      services = {
        luff = {
          enable = true;
          model = "me/coder";
          context = 8192;
          acceleration = "vulkan";
        };
        ollama.port = 1234;
      };
      users.users.you.isNormalUser = true;
      home-manager.users = {
        me.programs.luff = {
          enable = true;
          settings.parserUrl = "http://127.0.0.1:1";
        };
        you.programs.luff = {
          enable = true;
          settings.modelUrl = "http://server.lan/v1";
        };
      };
    }).config;
  inherit (onNixos.home-manager.users) me you;
in
{
  "the generation evaluates" = evaluates plain.home.activationPackage;
  "the generation evaluates without OpenCode" = evaluates alone.home.activationPackage;
  "the generation evaluates under NixOS" = evaluates me.home.activationPackage;

  "OpenCode can be left alone" =
    equal
      [ alone.programs.opencode.enable (opencodeOf alone) ]
      [
        false
        { }
      ];

  "every provider but luff's is denied" = equal (allowed plain) [
    "deny *"
    "allow luff"
    "allow luff-*"
  ];

  "a named provider is allowed, and keeps its plugin" =
    equal
      [ (lib.last (allowed merged)) (lib.elem "-opencode.provider.*" (opencodeOf merged).plugins) ]
      [ "allow anthropic" false ];

  "the user's OpenCode settings merge" =
    let
      inherit (opencodeOf merged) agents model plugins;
    in
    equal
      [
        model
        (lib.last plugins)
        (lib.hasSuffix "/dist/plugin" (lib.head plugins))
        (lib.attrNames agents)
      ]
      [
        "anthropic/claude"
        "/my/plugin"
        true
        [
          "luff"
          "title"
        ]
      ];

  "the system's services are used, unless the user names others" = equal me.programs.luff.settings (
    onNixos.services.luff.clientSettings // { parserUrl = "http://127.0.0.1:1"; }
  );

  "another server gets neither Ollama's model nor its window" =
    equal (lib.attrNames you.programs.luff.settings)
      [
        "modelUrl"
        "ollamaUrl"
        "parserUrl"
        "searxngUrl"
        "smallModel"
      ];

  "OpenCode follows the system's Ollama" =
    let
      provider = (opencodeOf me).providers.luff-0;
    in
    equal
      [
        provider.settings.baseURL
        provider.models."me/coder".limit.context
      ]
      [ "http://127.0.0.1:1234/v1" 8192 ];

  "the system and the user share one build" =
    equal me.programs.luff.package.drvPath onNixos.services.luff.package.drvPath;

  "an embedded model warns" = equal (lib.length
    (withSettings { model = "hf:owner/repo"; }).warnings
  ) 1;

  "a model may be in the store" =
    evaluates
      (withSettings {
        model = pkgs.writeText "coder.gguf" "";
        modelUrl = "http://server.lan/v1";
      }).home.activationPackage;

  "a hosted model is refused" = blames "programs.luff.settings.hosted" (withSettings {
    model = "big:cloud";
  });
  "a server needs a model" = blames "programs.luff.settings.model" (withSettings {
    modelUrl = "http://server.lan/v1";
  });
  "so do several" = blames "programs.luff.settings.model" (withSettings {
    servers = [ { url = "http://server.lan/v1"; } ];
  });
  "an address needs its scheme" = blames "programs.luff.settings.ollamaUrl" (withSettings {
    ollamaUrl = "server.lan:11434";
  });
  "OpenCode 1 is refused" = blames "programs.opencode.package" (withPrograms {
    opencode.package = pkgs.runCommand "opencode-1.18.0" { } "";
  });
}
