# OpenCode v2, at the version in package-lock.json. nixpkgs has v1.
{
  lib,
  stdenv,
  callPackage,
  makeBinaryWrapper,
  nodejs_26,
  patchelf,
  ripgrep,
}:
let
  build = if stdenv.hostPlatform.isAarch64 then "linux-arm64" else "linux-x64-baseline";
  npmPath = "node_modules/@opencode/cli-${build}";
  entry = (lib.importJSON ../../package-lock.json).packages.${npmPath};
in
stdenv.mkDerivation {
  pname = "opencode";
  inherit (entry) version;
  src = callPackage ./fetch-npm.nix { } npmPath entry;

  nativeBuildInputs = [
    makeBinaryWrapper
    nodejs_26
    patchelf
  ];

  # The program is data appended to Bun. Stripping loses it, and a new RPATH crashes it.
  dontStrip = true;
  dontPatchELF = true;

  installPhase = ''
    runHook preInstall
    own=$out/libexec/opencode
    mkdir -p $own/lib
    node ${./unpack-pty.mjs} bin/opencode > $own/opencode-pty

    # The embedded file watcher needs libstdc++, and only LD_LIBRARY_PATH can lead it there. The project's commands
    # inherit that variable, so the library gets a name that nothing else asks for, of the same length.
    LC_ALL=C sed 's/libstdc++\.so\.6/libstdc++.oc.6/g' bin/opencode > $own/opencode
    ln -s ${lib.getLib stdenv.cc.cc}/lib/libstdc++.so.6 $own/lib/libstdc++.oc.6

    chmod +x $own/opencode*
    patchelf --set-interpreter ${stdenv.cc.bintools.dynamicLinker} $own/opencode*
    makeWrapper $own/opencode $out/bin/opencode \
      --suffix LD_LIBRARY_PATH : $own/lib \
      --suffix PATH : ${lib.makeBinPath [ ripgrep ]} \
      --set OPENCODE_PTY_BIN $own/opencode-pty \
      --set OPENCODE_DISABLE_AUTOUPDATE 1
    runHook postInstall
  '';

  doInstallCheck = true;
  # A damaged binary is plain Bun, which also exits with 0.
  installCheckPhase = ''
    runHook preInstallCheck
    HOME=$TMPDIR $out/bin/opencode --version | grep -F ${entry.version}
    runHook postInstallCheck
  '';

  passthru = { inherit npmPath; };

  meta = {
    description = "Coding agent for the terminal";
    homepage = "https://opencode.ai";
    license = lib.licenses.mit;
    sourceProvenance = [ lib.sourceTypes.binaryNativeCode ];
    mainProgram = "opencode";
    platforms = import ../systems.nix;
  };
}
