# Fetches one entry of package-lock.json. The lock has each tarball's hash but no address, so npm is asked for its registry.
{
  lib,
  runCommand,
  cacert,
  curl,
  nodejs_26,
}:
let
  registry = runCommand "npm-registry" { nativeBuildInputs = [ nodejs_26 ]; } ''
    HOME=$TMPDIR npm config get registry > $out
  '';
in
path: entry:
let
  name = entry.name or (lib.last (lib.splitString "node_modules/" path));
  file = "${baseNameOf name}-${entry.version}.tgz";
in
runCommand (lib.strings.sanitizeDerivationName file)
  {
    nativeBuildInputs = [
      cacert
      curl
    ];
    impureEnvVars = lib.fetchers.proxyImpureEnvVars ++ [ "npm_config_registry" ];
    preferLocalBuild = true;
    outputHash = entry.integrity;
    outputHashMode = "flat";
  }
  ''
    registry=''${npm_config_registry:-$(< ${registry})}
    curl --fail --location --no-progress-meter --retry 3 --output $out "''${registry%/}/${name}/-/${file}"
  ''
