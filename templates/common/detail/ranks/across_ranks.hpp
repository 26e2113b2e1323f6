// The executor of a scatter across ranks, for any engine.
#pragma once

#include "../array/call.hpp"
#include "stages.hpp"

namespace atomsmith::detail::scatter {

template <class Engine, class Where, class File>
class across_ranks : public peers<Engine, Where, File> {
 public:
  static constexpr bool has_ranks = true;

  using peers<Engine, Where, File>::peers;

  bool is_sharded = false;
  /// Stands for anything else in which the ranks' rows must agree, such as their axes in Python.
  bits64 shape = 0;

  /// It takes part even if the arguments have been refused, so that the other ranks hear of that.
  template <class Algorithm, class Out, class Terms, class... Options>
  void carry_out(Algorithm algorithm, const Out& out, Terms terms, const options<Options...>&) {
    static_assert(!Terms::keys_type::is_grouped, "a plan belongs to one process; across ranks, pass the index itself");
    static_assert(!Algorithm::writes_without_terms, "scatter_arg does not work across ranks");
    static_assert(!options<Options...>::is_query && !options<Options...>::has_memory,
                  "across ranks, the memory depends on the other ranks' terms, so the call allocates its own");
    is_sharded |= (is_same<Options, sharded_t> || ...);
    this->start();
    scatter::with_plain_output(*this, out, terms.keys.size, [&](auto* cells) {
      using cell = typename Terms::value_type;
      carry_out_on(algorithm, static_cast<cell*>(static_cast<void*>(cells)), terms, is_reproducible<Options...>);
    });
    this->conclude();
  }

 private:
  template <class Algorithm, class T, class Terms>
  void carry_out_on(Algorithm algorithm, T* out, Terms terms, bool is_reproducible) {
    using operation = typename Algorithm::operation;
    bits64 kind = hash_of_name<operation>();
    for (const bits64 trait :
         {static_cast<bits64>(typed_operation<operation, T>::type::id), bits64{sizeof(T)}, bits64{Algorithm::is_mean},
          bits64{sends_values<Terms>}, bits64{is_reproducible}, bits64{is_sharded}, bits64{across_ranks::is_gpu}}) {
      kind = scatter::hashed(kind, trait);
    }
    const size_t size = terms.keys.size, row_bytes = terms.width * sizeof(T);
    const bits64 checksum = is_sharded || !this->is_well() ? 0 : scatter::checksum_of(*this, out, size * terms.width);
    const greeting own{kind, scatter::hashed(shape, terms.width), size, terms.count, checksum};
    const ownership owners = scatter::meet(*this, own, is_sharded, row_bytes);
    if (this->has_stopped() || owners.all_terms == 0 || row_bytes == 0) return;

    terms.keys.size = owners.all_rows();
    terms.keys.alarm = this->alarm;
    const sharing<across_ranks> share(*this, owners, is_sharded ? 0 : row_bytes);
    T* const part = is_sharded ? out : out + owners.starts[this->rank] * terms.width;
    stages<across_ranks, T, Terms>(*this, owners, part, terms)(algorithm);
    share(out);
  }
};

}  // namespace atomsmith::detail::scatter
