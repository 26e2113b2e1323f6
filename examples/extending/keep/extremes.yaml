version: 1
extends: default
namespace: extremes
keep: {operations: [max], types: [f32]}
