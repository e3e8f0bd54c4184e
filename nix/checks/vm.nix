# A machine with no internet and no nix-ld, so a download or an unpatched binary fails the test.
{ inputs, use }:
let
  modelPort = "18099";
in
{
  name = "luff";

  nodes.machine =
    { pkgs, ... }:
    {
      imports = [
        inputs.self.nixosModules.default
        inputs.home-manager.nixosModules.default
      ];

      virtualisation.memorySize = 4096;
      environment.systemPackages = [
        pkgs.gitMinimal
        pkgs.nodejs_26
      ];
      users.users.me.isNormalUser = true;

      services.luff.enable = true;

      home-manager = {
        useGlobalPkgs = true;
        useUserPackages = true;
        users.me = {
          imports = [ inputs.self.homeModules.default ];
          home.stateVersion = "26.05";
          programs.luff = {
            enable = true;
            settings = {
              model = "scripted";
              modelUrl = "http://127.0.0.1:${modelPort}/v1";
            };
          };
        };
      };
    };

  testScript =
    { nodes, ... }:
    let
      inherit (nodes.machine.services.luff.clientSettings) ollamaUrl parserUrl searxngUrl;
    in
    ''
      import json

      def get(*words):
          return json.loads(machine.wait_until_succeeds("curl --fail --silent " + " ".join(words)))

      machine.wait_for_unit("home-manager-me.service")

      with subtest("a whole run, and plain opencode"):
          machine.succeed("su - me -c 'node ${use}/nix/checks/use.mjs ${modelPort}'")

      with subtest("Ollama refuses hosted models"):
          assert get("${ollamaUrl}/api/status")["cloud"]["disabled"]

      with subtest("SearXNG answers in JSON, with its own secret and no log"):
          assert get("'${searxngUrl}/search?q=zebrafinch&format=json'")["query"] == "zebrafinch"
          machine.succeed(". /var/lib/luff-searxng/secret.env && grep -F $LUFF_SEARXNG_SECRET /run/searx/settings.yml")
          assert "zebrafinch" not in machine.succeed("journalctl --unit searx")

      with subtest("the parser starts on demand"):
          page = {"url": "https://example.org/", "html": "<title>Boats</title><p>A luff is the edge of a sail.</p>"}
          assert "edge of a sail" in get("--json", f"'{json.dumps(page)}'", "${parserUrl}/extract")["markdown"]

      with subtest("all three listen on loopback only"):
          for url in ["${ollamaUrl}", "${searxngUrl}", "${parserUrl}"]:
              port = url.split(":")[-1]
              assert machine.succeed(f"ss -Hltn sport = :{port}").split()[3::5] == [f"127.0.0.1:{port}"]
    '';
}
