{
  lib,
  stdenv,
  buildNpmPackage,
  callPackage,
  importNpmLock,
  makeBinaryWrapper,
  patchelf,
  nodejs_26,
  bash,
  bubblewrap,
  coreutils,
  gawk,
  gitMinimal,
  ripgrep,
  addDriverRunpath,
  cudaPackages,
  vulkan-loader,

  # For the embedded llama.cpp: "cpu", "cuda", "rocm" or "vulkan".
  acceleration ? "cpu",
  # Also install the linter, the type checker and the test runners.
  withDevTools ? false,
}:
let
  inherit (stdenv.hostPlatform.node) arch;
  opencode = callPackage ./opencode.nix { };

  backends = rec {
    cpu = {
      builds = [ ];
      libraries = [ ];
    };
    cuda = {
      builds = [
        "linux-x64-cuda"
        "linux-x64-cuda-ext"
      ];
      libraries = [
        cudaPackages.cuda_cudart
        cudaPackages.libcublas
        addDriverRunpath.driverLink
      ];
    };
    vulkan = {
      builds = [ "linux-x64-vulkan" ];
      libraries = [ vulkan-loader ];
    };
    # node-llama-cpp reaches AMD cards through Vulkan.
    rocm = vulkan;
  };
  # It has no GPU builds for Arm.
  backend = backends.${if arch == "x64" then acceleration else "cpu"};
  libraries = lib.makeLibraryPath ([ stdenv.cc.cc ] ++ backend.libraries);

  inherit
    (import ./lock.nix {
      cpu = arch;
      llamaBuilds = [ "linux-${arch}" ] ++ backend.builds;
      without = lib.optionals (!withDevTools) (import ./dev-tools.nix);
    })
    package
    packageLock
    ;
  modules = removeAttrs packageLock.packages [ "" ];

  programs = [
    bash
    bubblewrap
    coreutils
    gawk
    gitMinimal
    ripgrep
  ];
in
assert lib.assertOneOf "acceleration" acceleration (lib.attrNames backends);
buildNpmPackage {
  pname = "luff";
  inherit (package) version;
  nodejs = nodejs_26;

  src = lib.fileset.toSource {
    root = ../..;
    fileset = lib.fileset.unions [
      ../../package.json
      ../../scripts
      ../../src
      ../../tsconfig.json
    ];
  };

  npmDeps = importNpmLock {
    inherit package packageLock;
    packageSourceOverrides = lib.mapAttrs (callPackage ./fetch-npm.nix { }) modules;
  };
  inherit (importNpmLock) npmConfigHook;
  npmRebuildFlags = [ "--ignore-scripts" ];

  nativeBuildInputs = [
    makeBinaryWrapper
    patchelf
  ];
  # It would drop the GPU driver's folder, which is empty during a build.
  dontPatchELF = true;

  preBuild = ''
    mkdir -p ${opencode.npmPath}/bin
    ln -s ${lib.getExe opencode} ${opencode.npmPath}/bin/opencode

    # Their own search paths end in an empty entry, which means the project's folder.
    find node_modules/@node-llama-cpp -type f \( -name '*.node' -o -name '*.so' \) \
      -exec patchelf --set-rpath '$ORIGIN:${libraries}' {} +
    # It tries a GPU build only after finding the GPU's libraries in a standard folder.
    substituteInPlace node_modules/node-llama-cpp/dist/bindings/utils/detectAvailableComputeLayers.js \
      --replace-fail '"/usr/lib64",' '"/usr/lib64", ..."${libraries}".split(":"),'
  '';

  # npm's own pruning would need the registry.
  installPhase = ''
    runHook preInstall
    rm -rf ${
      lib.escapeShellArgs (lib.attrNames (lib.filterAttrs (_: entry: entry.dev or false) modules))
    }
    # These name store paths of the build, or hold llama.cpp's source, which luff never compiles.
    rm -f node_modules/.package-lock.json node_modules/node-llama-cpp/llama/gitRelease.bundle
    find node_modules -xtype l -delete

    mkdir -p $out/lib/luff
    cp -r package.json dist node_modules $out/lib/luff
    # After the user's own PATH, so that a project's toolchain wins.
    makeWrapper ${lib.getExe nodejs_26} $out/bin/luff \
      --add-flags $out/lib/luff/dist/cli/main.js \
      --suffix PATH : ${lib.makeBinPath programs}

    mkdir -p $out/share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
    $out/bin/luff completions bash > $out/share/bash-completion/completions/luff
    $out/bin/luff completions zsh > $out/share/zsh/site-functions/_luff
    $out/bin/luff completions fish > $out/share/fish/vendor_completions.d/luff.fish
    runHook postInstall
  '';

  doInstallCheck = true;
  installCheckPhase = ''
    runHook preInstallCheck
    $out/bin/luff --version | grep -F ${package.version}
    ${lib.getExe nodejs_26} $out/lib/luff/dist/checkers/pyright/index.js --version
    test -f $out/lib/luff/dist/checkers/typescript/typescript.cjs
    test -f $out/lib/luff/dist/vendor/wasm-tools.core.wasm
    runHook postInstallCheck
  '';

  passthru = { inherit opencode programs; };

  meta = {
    inherit (package) description;
    license = lib.licenses.mit;
    sourceProvenance = with lib.sourceTypes; [
      fromSource
      binaryNativeCode
    ];
    mainProgram = "luff";
    platforms = import ../systems.nix;
  };
}
