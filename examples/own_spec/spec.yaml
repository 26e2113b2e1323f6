version: 1
extends: modular.yaml
namespace: mylib
