// A bounded queue that carries messages from producing blocks to consuming ones: `block_queue`.
//
// The messages are ordinary memory. One release store hands a slot over, and one acquire load takes it;
// the barriers extend both to the other threads of the block.

#include <atomsmith/atomic.hpp>

#include "support/program.hpp"

namespace as = atomsmith;

namespace {

constexpr unsigned capacity = 4;
constexpr unsigned words = 256;
constexpr unsigned messages = 5000;

// Blocks wait for each other, so all must be running at once. Eight small ones fit any GPU.
constexpr example::shape grid{8, 64};

using counter = as::atomic_ref<unsigned, as::thread_scope_device>;

struct slot {
  /// Twice the lap while the slot is empty, and one more while it is full.
  unsigned turn;
  unsigned message[words];
};

struct queue {
  unsigned next_to_produce;
  unsigned next_to_consume;
  slot slots[capacity];
};

ATOMSMITH_HOST_DEVICE unsigned word_of(unsigned message, unsigned index) {
  return (message + 1) * 2654435761U + index;
}

EXAMPLE_DEVICE void await(counter turn, unsigned mine) {
  for (unsigned now = turn.load(as::order::acquire); now != mine; now = turn.load(as::order::acquire)) {
    turn.wait(now, as::order::relaxed);
  }
}

EXAMPLE_KERNEL void exchange_messages(queue* channel, unsigned* received) {
  const bool consumer = example::block() % 2 == 1;
  const auto thread = static_cast<unsigned>(as::index_in(as::origin::block, as::unit::threads));
  const auto threads = static_cast<unsigned>(as::count_in(as::origin::block, as::unit::threads));
  const counter tickets(consumer ? channel->next_to_consume : channel->next_to_produce);
  EXAMPLE_SHARED unsigned ticket;

  while (true) {
    if (thread == 0) ticket = tickets.fetch_add(1, as::order::relaxed);
    example::sync_block();
    const unsigned message = ticket;
    if (message >= messages) return;

    slot& place = channel->slots[message % capacity];
    const counter turn(place.turn);
    const unsigned mine = (message / capacity * 2) + (consumer ? 1 : 0);
    if (thread == 0) await(turn, mine);
    example::sync_block();

    for (unsigned i = thread; i < words; i += threads) {
      if (consumer) {
        received[(message * words) + i] = place.message[i];
      } else {
        place.message[i] = word_of(message, i);
      }
    }

    example::sync_block();
    if (thread == 0) {
      turn.store(mine + 1, as::order::release);
      turn.notify_all();
    }
    // Without this, clang joins that branch to the first of the next round. On AMD, where lanes run in
    // lockstep, the other threads then go round without thread 0, and for ever.
    example::sync_block();
  }
}

void block_queue(const example::arguments& arguments) {
  if (!arguments.empty()) throw example::bad_input("usage: block_queue");
  example::buffer<queue> channel(std::vector<queue>(1, queue{}));
  example::buffer<unsigned> received(std::vector<unsigned>(std::size_t{messages} * words, 0));
  example::launch(grid, exchange_messages, channel.data(), received.data());

  const std::vector<unsigned> got = received.read();
  for (unsigned i = 0; i < got.size(); ++i) {
    example::require(got[i] == word_of(i / words, i % words), "every message arrives whole");
  }
  std::printf("%u messages of %u words passed through %u slots\n", messages, words, capacity);
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, block_queue); }
