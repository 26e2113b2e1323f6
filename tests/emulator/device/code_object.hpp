// The device code of one source file, loaded into the device's memory.
#pragma once

#include <memory>

#include "device/llvm_tools.hpp"
#include "isa/decode.hpp"

namespace emulator {

class CodeObject {
 public:
  struct Step {
    u32 bytes = 0;
    Decoded decoded;
    std::string text;
  };

  /// `bundle` is what clang embeds in the host's object file. It must have code for exactly one processor.
  explicit CodeObject(const u8* bundle);

  const Metadata& metadata() const { return metadata_; }
  /// 9 for gfx942, 12 for gfx1201.
  int generation() const { return generation_; }
  /// It is 0 if there is no kernel.
  int lanes() const { return metadata_.kernels.empty() ? 0 : metadata_.kernels.begin()->second.lanes; }
  u8* symbol(const std::string& name) const;

  /// Each instruction is decoded when it first runs, so one that never does need not be known.
  const Step& step_at(u64 address) {
    const u64 word = (address - reinterpret_cast<u64>(image_)) / 4;
    return word < steps_.size() && steps_[word] && steps_[word]->decoded.run ? *steps_[word]
                                                                             : decode_at(word);
  }

  /// The instruction's text, and the address that llvm-objdump gives it.
  std::string describe(u64 address) const;

 private:
  void load_segments();
  void link();
  const Step& decode_at(u64 word);

  std::span<const u8> elf_;
  Metadata metadata_;
  int generation_ = 0;
  u8* image_ = nullptr;
  u64 image_bytes_ = 0;
  std::map<std::string, u8*> symbols_;
  /// By the word of the image at which the instruction starts.
  std::vector<std::unique_ptr<Step>> steps_;
};

}  // namespace emulator
