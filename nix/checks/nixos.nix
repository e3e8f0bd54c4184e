{ machines, pkgs }:
let
  inherit (pkgs) lib;
  inherit (machines) blames equal evaluates;

  withModule =
    module:
    (machines.nixos {
      imports = [ module ];
      services.luff.enable = true;
    }).config;
  withLuff = luff: withModule { services = { inherit luff; }; };

  plain = withLuff { };
  running =
    config:
    lib.filter (unit: config.systemd.services ? ${unit}) [
      "ollama"
      "searx"
      "luff-parser"
    ];

  offCases =
    lib.concatMapAttrs
      (
        part: unit:
        let
          off = withLuff { ${part}.enable = false; };
          remote = withLuff { ${part}.url = "http://server.lan:1"; };
          others = lib.remove unit (running plain);
        in
        {
          "the system evaluates without ${part}" = evaluates off.system.build.toplevel;
          "${part} can be off" =
            equal
              [
                (running off)
                (off.services.luff.clientSettings ? "${part}Url")
              ]
              [ others false ];
          "${part} can be elsewhere" =
            equal
              [
                (running remote)
                remote.services.luff.clientSettings."${part}Url"
              ]
              [ others "http://server.lan:1" ];
        }
      )
      {
        ollama = "ollama";
        searxng = "searx";
        parser = "luff-parser";
      };

  tuned = withModule {
    services = {
      ollama = {
        host = "[::]";
        port = 1234;
        loadModels = [ "mine" ];
      };
      searx = {
        environmentFile = "/run/keys/searx";
        settings.server.port = 5678;
      };
    };
  };
in
offCases
// {
  "the system evaluates" = evaluates plain.system.build.toplevel;
  "nothing runs until it is enabled" = equal (running (machines.nixos { }).config) [ ];
  "three services run" = equal (lib.length (running plain)) 3;
  "no firewall port opens" = equal plain.networking.firewall.allowedTCPPorts [ ];

  "clients get loopback addresses, the models and the window" =
    equal plain.services.luff.clientSettings
      {
        ollamaUrl = "http://127.0.0.1:11434";
        searxngUrl = "http://127.0.0.1:18081";
        parserUrl = "http://127.0.0.1:18090";
        model = "devstral-small-2:24b";
        smallModel = "functiongemma:270m";
        context = 32768;
      };

  "Ollama is local, with a real window" = equal plain.services.ollama.environmentVariables {
    OLLAMA_NO_CLOUD = "1";
    OLLAMA_CONTEXT_LENGTH = "32768";
    OLLAMA_NUM_PARALLEL = "1";
    OLLAMA_KEEP_ALIVE = "30m";
  };

  "Ollama and luff agree on the slots" =
    let
      inherit (withLuff { slots = 3; }) services;
    in
    equal
      [ services.ollama.environmentVariables.OLLAMA_NUM_PARALLEL services.luff.clientSettings.parallel ]
      [ "3" 3 ];

  "the GPU option chooses Ollama's build" =
    equal (withLuff { acceleration = "vulkan"; }).services.ollama.package.drvPath
      pkgs.ollama-vulkan.drvPath;

  "Ollama keeps the GPU that nixpkgs is set up for" =
    equal
      (withModule {
        nixpkgs.pkgs = lib.mkForce (
          import pkgs.path {
            inherit (pkgs.stdenv.hostPlatform) system;
            config.rocmSupport = true;
          }
        );
      }).services.luff.acceleration
      "rocm";

  "the parser waits for its socket" =
    equal
      [ plain.systemd.services.luff-parser.wantedBy plain.systemd.sockets.luff-parser.listenStreams ]
      [
        [ ]
        [ "127.0.0.1:18090" ]
      ];

  "the upstream addresses reach clients" =
    equal { inherit (tuned.services.luff.clientSettings) ollamaUrl searxngUrl; }
      {
        ollamaUrl = "http://127.0.0.1:1234";
        searxngUrl = "http://127.0.0.1:5678";
      };
  "the user's models are pulled too" = equal (lib.naturalSort tuned.services.ollama.loadModels) [
    "devstral-small-2:24b"
    "functiongemma:270m"
    "mine"
  ];
  "the user's SearXNG keys stand beside the secret" =
    equal (lib.naturalSort tuned.systemd.services.searx-init.serviceConfig.EnvironmentFile)
      [
        "/run/keys/searx"
        "/var/lib/luff-searxng/secret.env"
      ];

  "a hosted model is refused" = blames "services.luff.model" (withLuff {
    model = "devstral-small-2:24b-cloud";
  });
  "a taken port is refused" = blames "services.luff.parser.port" (withLuff {
    parser.port = 11434;
  });
  "here and elsewhere is refused" = blames "services.luff.ollama.url" (withLuff {
    ollama = {
      enable = true;
      url = "http://server.lan:1";
    };
  });
  "SearXNG without JSON is refused" = blames "services.searx.settings.search.formats" (withModule {
    services.searx.settings.search.formats = lib.mkForce [ "html" ];
  });
}
