version: 2
extends: modular.yaml
namespace: mylib
