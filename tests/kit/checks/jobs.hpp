// Runs a table's calls on the platform under test.
#pragma once

#include <string>
#include <vector>

#include "cells/table.hpp"
#include "checks/inputs.hpp"

namespace suite {

using Arena = std::vector<unsigned char>;

Bits read_cell(const Type& type, const Arena& arena, std::size_t offset);
void write_cell(const Type& type, Arena& arena, std::size_t offset, Bits value);

/// Copies the arena and the steps to the platform, runs the job, and copies them back.
void execute(const Table& table, Job job, Arena& arena, std::vector<Step>& steps);

/// A step on a cell of its own.
struct Trial {
  Bits old;
  Step step;
  Bits result = 0;
  bool harmed_neighbour = false;
};

/// Runs each trial in a thread of its own, with the cell at varying places among guard bytes.
void run_alone(const Table& table, Memory memory, std::vector<Trial>& trials);

/// The new values that a call leaves, in global memory.
std::vector<Bits> results_of(const Table& table, std::uint16_t call, const std::vector<Pair>& pairs);

/// The indices of an operation's calls. In a table of cells, the first has no options.
std::vector<std::uint16_t> calls_of(const Table& table, const std::string& operation);

/// Skips the case if the target cannot do the call, which only a 16-byte type may excuse.
void require_available(const Table& table, std::uint16_t call);

bool has_option(const CallInfo& call, const std::string& option);

/// The kinds of memory on this platform that the call's promise allows.
std::vector<Memory> memories_for(const CallInfo& call);

/// Such as " in shared memory", or nothing on the host.
std::string describe(Memory memory);

/// Such as "store_add(relaxed, device) on f32 in shared memory".
std::string describe(const Table& table, std::uint16_t call, Memory memory);

}  // namespace suite
