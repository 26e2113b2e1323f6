version: 2
extends: default
namespace: extremes
keep: {operations: [max], types: [f32]}
