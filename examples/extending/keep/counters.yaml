version: 2
extends: default
namespace: counters
keep: {operations: [sub], types: [i32], backends: [cuda, host]}
