# What the test suite starts, beside the programs that come with luff.
pkgs: with pkgs; [
  cargo
  chromium
  fish
  gnugrep
  gnumake
  gnused
  go
  iproute2
  ollama-cpu
  openssh
  openssl
  pnpm
  procps
  (python3.withPackages (python: [ python.pytest python.setuptools ]))
  rustc
  tmux
  util-linux
  zsh
]
