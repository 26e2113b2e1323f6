// Planned and gathered rows beside cuSPARSE, whose matrix is built and preprocessed before the clock starts.
#include <atomsmith/half.hpp>
#include <atomsmith/scatter.hpp>

#include <cusparse.h>

#include <list>

#include "harness/row_case.cuh"

namespace bench {
namespace {

namespace as = atomsmith;

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

template <class T>
__global__ void group_weights(T* grouped, const T* weights, const u32* order) {
  grouped[thread_index()] = weights != nullptr ? weights[order[thread_index()]] : T(1.F);
}

/// The case as a sparse matrix.
template <class T>
struct Matrix {
  const u32 *offsets, *keys, *columns;
  T* entries;

  explicit Matrix(const RowCase<T>& work) {
    static Buffer buffers[5];
    const Grouping grouping(work.keys, work.rows.size);
    const u32* const order = buffers[0].upload(grouping.order);
    offsets = buffers[1].upload(grouping.offsets);
    keys = buffers[2].upload(grouping.of(work.keys));
    columns = work.sources.empty() ? order : buffers[3].upload(grouping.of(work.sources));
    entries = buffers[4].reserve_for<T>(work.rows.count);
    group_weights<<<blocks_for(work.rows.count), block_threads>>>(entries, work.rows.weights, order);
  }
};

template <class T>
class Product {
 public:
  Product(const Rows<T>& rows, const Matrix<T>& from, cusparseSpMMAlg_t algorithm) : algorithm_(algorithm) {
    constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_16BF;
    constexpr auto index = CUSPARSE_INDEX_32I;
    constexpr auto base = CUSPARSE_INDEX_BASE_ZERO;
    const u32 sources = rows.value_rows();
    check(algorithm == CUSPARSE_SPMM_COO_ALG4
              ? cusparseCreateConstCoo(&matrix_, rows.size, sources, rows.count, from.keys, from.columns,
                                       from.entries, index, base, type)
              : cusparseCreateConstCsr(&matrix_, rows.size, sources, rows.count, from.offsets, from.columns,
                                       from.entries, index, index, base, type));
    check(cusparseCreateConstDnMat(&values_, sources, rows.width, rows.width, rows.values, type,
                                   CUSPARSE_ORDER_ROW));
    check(cusparseCreateDnMat(&out_, rows.size, rows.width, rows.width, rows.out, type, CUSPARSE_ORDER_ROW));
    std::size_t bytes = 0;
    if (call(cusparseSpMM_bufferSize, &bytes) != CUSPARSE_STATUS_SUCCESS) return;
    memory_ = buffer_.reserve(bytes);
    call(cusparseSpMM_preprocess, memory_);
    is_supported = call(cusparseSpMM, memory_) == CUSPARSE_STATUS_SUCCESS;
  }

  ~Product() {
    cusparseDestroySpMat(matrix_);
    cusparseDestroyDnMat(values_);
    cusparseDestroyDnMat(out_);
  }

  void launch() const { check(call(cusparseSpMM, memory_)); }

  bool is_supported = false;

 private:
  template <class Function, class Last>
  cusparseStatus_t call(Function function, Last last) const {
    static cusparseHandle_t handle = nullptr;
    if (handle == nullptr) check(cusparseCreate(&handle));
    constexpr auto as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const float one = 1;
    return function(handle, as_it_is, as_it_is, &one, matrix_, values_, &one, out_, CUDA_R_32F, algorithm_,
                    last);
  }

  cusparseSpMMAlg_t algorithm_;
  cusparseConstSpMatDescr_t matrix_;
  cusparseConstDnMatDescr_t values_;
  cusparseDnMatDescr_t out_;
  Buffer buffer_;
  void* memory_ = nullptr;
};

template <class T, class Index, class Values>
void sum(const Rows<T>& rows, const Index& index, Values values) {
  require(as::scatter_reduce<as::op::add>(as::on_gpu{}, rows.out, rows.size, index, values, rows.count,
                                          as::row_width{rows.width}));
}

template <class T, bool Gathers>
void beside_cusparse(const Pattern& pattern, u32 width, bool is_sorted) {
  const std::string name = std::string(Gathers ? "gathered " : "planned ") +
                           (sizeof(T) == 4 ? "f32" : "bf16") + " rows of " + std::to_string(width) + ", " +
                           pattern.name + (is_sorted ? ", sorted" : "");
  if (!selected(name)) return;
  const RowCase<T> work(pattern, width, is_sorted, Gathers);
  const Rows<T>& rows = work.rows;
  const as::scatter_plan plan(as::on_gpu{}, rows.size, rows.keys, rows.count);
  const auto ours = [&] {
    if constexpr (Gathers)
      sum(rows, plan, as::gathered(rows.values, rows.size, rows.sources, rows.weights));
    else
      sum(rows, plan, rows.values);
  };
  std::vector<Contender> contenders{{"atomsmith", work.timed(ours)}};

  const Matrix<T> matrix(work);
  std::list<Product<T>> products;
  for (const auto& [algorithm, shape] : {std::pair{CUSPARSE_SPMM_CSR_ALG1, "CSR_ALG1"},
                                         {CUSPARSE_SPMM_CSR_ALG2, "CSR_ALG2"},
                                         {CUSPARSE_SPMM_CSR_ALG3, "CSR_ALG3"},
                                         {CUSPARSE_SPMM_COO_ALG4, "COO_ALG4"}}) {
    // On long bf16 rows, the other algorithms take up to seconds.
    if (sizeof(T) == 2 && pattern.kind == Pattern::Kind::zipf && algorithm != CUSPARSE_SPMM_CSR_ALG2)
      continue;
    const Product<T>& product = products.emplace_back(rows, matrix, algorithm);
    if (!product.is_supported) continue;
    // cuSPARSE rounds a bf16 sum many times, and in CUDA 13.0 a CSR algorithm gets the longest gathered row
    // wrong.
    const bool is_checked = sizeof(T) == 4 && !(Gathers && pattern.kind == Pattern::Kind::zipf &&
                                                algorithm != CUSPARSE_SPMM_COO_ALG4);
    contenders.push_back(
        {"cuSPARSE", work.timed([&product] { product.launch(); }, is_checked), Gathers ? 1.05 : 1.15, shape});
  }
  measure(name, std::size_t{rows.count} * width, contenders);
}

void building(const Pattern& pattern, u32 width) {
  const std::string name = "building a plan for rows of " + std::to_string(width) + ", " + pattern.name;
  if (!selected(name)) return;
  const RowCase<float> work(pattern, width, false, false);
  const Rows<float>& rows = work.rows;
  const auto build_and_check = [&] {
    std::list<as::scatter_plan> plans;
    const double microseconds =
        time_on_device([&] { plans.emplace_back(as::on_gpu{}, rows.size, rows.keys, rows.count); });
    work.timed([&] { sum(rows, plans.back(), rows.values); })();
    return microseconds;
  };
  measure(name, rows.count,
          {{"atomsmith", build_and_check},
           {"a call with no plan", work.timed([&] { sum(rows, rows.keys, rows.values); }), 0.5}});
}

template <class T>
void sweep() {
  for (const u32 width : {16U, 64U, 128U}) {
    const u32 count = 32 * mega / width;
    for (const Pattern& pattern : {random_among(count / 8, count), zipf_over(count / 8, count)}) {
      beside_cusparse<T, false>(pattern, width, false);
      if (sizeof(T) == 4) building(pattern, width);
    }
    // cuSPARSE always has its edges sorted by their target, and a user of a plan may or may not.
    for (const bool is_sorted : {true, false}) {
      beside_cusparse<T, true>(random_among(128 * kilo, 4 * mega), width, is_sorted);
    }
    beside_cusparse<T, true>(zipf_over(128 * kilo, 4 * mega), width, true);
  }
}

}  // namespace

void run_suite() {
  sweep<float>();
  sweep<__nv_bfloat16>();
}

}  // namespace bench
