#include "device/code_object.hpp"

#include <elf.h>

#include "device/allocations.hpp"

namespace emulator {
namespace {

constexpr u32 absolute_relocation = 3, relative_relocation = 13;

/// After its magic string, a bundle has a count of entries, and each one's offset, size and name.
std::span<const u8> elf_in(const u8* bundle) {
  const std::string_view magic = "__CLANG_OFFLOAD_BUNDLE__";
  if (std::memcmp(bundle, magic.data(), magic.size()) != 0) unknown("compressed bundles of device code");
  std::vector<std::span<const u8>> found;
  const u8* entry = bundle + magic.size() + sizeof(u64);
  for (u64 left = read_at<u64>(bundle + magic.size()); left > 0; --left) {
    const auto [offset, size, name_size] = read_at<std::array<u64, 3>>(entry);
    entry += 3 * sizeof(u64);
    if (contains({reinterpret_cast<const char*>(entry), name_size}, "amdgcn"))
      found.emplace_back(bundle + offset, size);
    entry += name_size;
  }
  if (found.size() != 1) throw Fault("the emulator needs a program with exactly one --offload-arch");
  return found[0];
}

template <class Record>
std::vector<Record> records_in(std::span<const u8> elf, u64 offset, u64 bytes) {
  std::vector<Record> records(bytes / sizeof(Record));
  std::memcpy(records.data(), elf.data() + offset, bytes);
  return records;
}

}  // namespace

CodeObject::CodeObject(const u8* bundle) : elf_(elf_in(bundle)), metadata_(read_metadata(elf_)) {
  const std::string& processor = metadata_.processor;
  generation_ = processor.starts_with("gfx9") ? 9 : std::stoi(processor.substr(3, 2));
  load_segments();
  link();
}

void CodeObject::load_segments() {
  const auto header = read_at<Elf64_Ehdr>(elf_.data());
  const auto segments = records_in<Elf64_Phdr>(elf_, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  for (const Elf64_Phdr& segment : segments)
    image_bytes_ = std::max(image_bytes_, segment.p_vaddr + segment.p_memsz);
  image_ = allocate(image_bytes_);
  std::memset(image_, 0, image_bytes_);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD)
      std::memcpy(image_ + segment.p_vaddr, &elf_[segment.p_offset], segment.p_filesz);
  }
}

void CodeObject::link() {
  const auto header = read_at<Elf64_Ehdr>(elf_.data());
  const auto sections = records_in<Elf64_Shdr>(elf_, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto symbols_in = [&](const Elf64_Shdr& table) {
    return records_in<Elf64_Sym>(elf_, table.sh_offset, table.sh_size);
  };
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_SYMTAB) {
      const auto* const names = reinterpret_cast<const char*>(&elf_[sections[section.sh_link].sh_offset]);
      for (const Elf64_Sym& symbol : symbols_in(section))
        symbols_[names + symbol.st_name] = image_ + symbol.st_value;
    } else if (section.sh_type == SHT_RELA) {
      const auto symbols = symbols_in(sections[section.sh_link]);
      for (const Elf64_Rela& relocation : records_in<Elf64_Rela>(elf_, section.sh_offset, section.sh_size)) {
        const u32 type = ELF64_R_TYPE(relocation.r_info);
        if (type != absolute_relocation && type != relative_relocation)
          unknown("relocation " + std::to_string(type));
        const u64 target = symbols.at(ELF64_R_SYM(relocation.r_info)).st_value + relocation.r_addend;
        write_at(image_ + relocation.r_offset, image_ + target);
      }
    }
  }
}

u8* CodeObject::symbol(const std::string& name) const {
  const auto found = symbols_.find(name);
  if (found == symbols_.end()) throw Fault("the device code has no symbol " + name);
  return found->second;
}

const CodeObject::Step& CodeObject::decode_at(u64 word) {
  if (steps_.empty()) {
    steps_.resize(image_bytes_ / 4);
    for (Line& line : disassemble(elf_, lanes())) {
      steps_.at(line.offset / 4) = std::make_unique<Step>(Step{line.bytes, {}, std::move(line.text)});
    }
  }
  if (word >= steps_.size() || !steps_[word]) throw Fault("a jump to where there is no instruction");
  Step& step = *steps_[word];
  step.decoded = decode(step.text, read_at<u32>(image_ + 4 * word), generation_);
  return step;
}

std::string CodeObject::describe(u64 address) const {
  const u64 offset = address - reinterpret_cast<u64>(image_);
  const bool is_instruction = offset / 4 < steps_.size() && steps_[offset / 4];
  return (is_instruction ? "`" + steps_[offset / 4]->text + "` at " : "") + hex(offset);
}

}  // namespace emulator
