pkgs:
let
  luff = pkgs.callPackage ./packages/luff.nix { };
in
pkgs.mkShell {
  packages = [
    pkgs.nodejs_26
    pkgs.deadnix
    pkgs.statix
  ]
  ++ luff.programs
  ++ import ./tools.nix pkgs;
}
