/* The C interface of Khiva 0.5.0, as Kalta's libkhiva_c implements it. docs/khiva.md lists where
 * the results differ from Khiva's.
 *
 * Arrays have up to four dimensions and are column-major: dimension 0, of extent n, is time, and
 * dimension 1, of extent N, counts the series. Comments give the extents of results in brackets.
 *
 * Handles are passed by address. Inputs are borrowed. Each output is a new handle, which the caller
 * releases once with delete_array. Any thread may call any function at any time.
 *
 * Every function ends with KHIVA_STATUS. On success it sets *error_code to 0. On failure it sets a
 * khiva_error, writes "function: reason" to error_message, which must have room for
 * KHIVA_ERROR_LENGTH bytes, and leaves its outputs as they were. */
#ifndef KHIVA_C_H
#define KHIVA_C_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KHIVA_ERROR_LENGTH 256
#define KHIVA_STATUS int *error_code, char *error_message

typedef void* khiva_array;

enum khiva_dtype {
  KHIVA_F32 = 0,
  KHIVA_C32 = 1, /* Two floats: real, imaginary. */
  KHIVA_F64 = 2,
  KHIVA_C64 = 3, /* Two doubles. */
  KHIVA_B8 = 4,  /* A truth value in one byte. */
  KHIVA_S32 = 5,
  KHIVA_U32 = 6,
  KHIVA_U8 = 7,
  KHIVA_S64 = 8,
  KHIVA_U64 = 9,
  KHIVA_S16 = 10,
  KHIVA_U16 = 11
};

enum khiva_backend {
  KHIVA_BACKEND_DEFAULT = 0,
  KHIVA_BACKEND_CPU = 1,
  KHIVA_BACKEND_CUDA = 2,
  KHIVA_BACKEND_OPENCL = 4
};

/* Values of aggregation_function. Any other value means the mean. */
enum khiva_aggregation {
  KHIVA_MEAN = 0,
  KHIVA_MEDIAN = 1,
  KHIVA_MIN = 2,
  KHIVA_MAX = 3,
  KHIVA_STDEV = 4,
  KHIVA_VAR = 5
};

enum khiva_error {
  KHIVA_SUCCESS = 0,
  KHIVA_ERROR_MEMORY = 101,
  KHIVA_ERROR_HANDLE = 201,
  KHIVA_ERROR_ARGUMENT = 202,
  KHIVA_ERROR_SIZE = 203,
  KHIVA_ERROR_TYPE = 204,
  KHIVA_ERROR_MIXED_TYPES = 205,
  KHIVA_ERROR_UNSUPPORTED = 301,
  KHIVA_ERROR_BACKEND = 501,
  KHIVA_ERROR_INTERNAL = 998
};

#pragma GCC visibility push(default)

/* Arrays */

/* Copies the data. ndims is 1 to 4, and type a khiva_dtype. */
void create_array(const void* data, unsigned ndims, const long long* dims, khiva_array* result,
                  int type, KHIVA_STATUS);
void delete_array(khiva_array* array, KHIVA_STATUS);
/* Prints the extents and values to standard output. */
void display(const khiva_array* array, KHIVA_STATUS);
/* Writes every element, in the array's own type. */
void get_data(const khiva_array* array, void* data, KHIVA_STATUS);
/* Writes four extents. */
void get_dims(const khiva_array* array, long long* dims, KHIVA_STATUS);
void get_type(const khiva_array* array, int* type, KHIVA_STATUS);
void join(int dim, const khiva_array* first, const khiva_array* second, khiva_array* result,
          KHIVA_STATUS);
void copy(const khiva_array* array, khiva_array* result, KHIVA_STATUS);
void khiva_as(const khiva_array* array, int type, khiva_array* result, KHIVA_STATUS);
void khiva_transpose(const khiva_array* array, bool conjugate, khiva_array* result, KHIVA_STATUS);
void khiva_matmul(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                  KHIVA_STATUS);
/* Always fails: there is no ArrayFire. */
void from_arrayfire(const khiva_array* array, khiva_array* result, KHIVA_STATUS);

/* Negative indices count from the end, and ranges include both ends. */
void khiva_col(const khiva_array* array, int index, khiva_array* result, KHIVA_STATUS);
void khiva_cols(const khiva_array* array, int first, int last, khiva_array* result, KHIVA_STATUS);
void khiva_row(const khiva_array* array, int index, khiva_array* result, KHIVA_STATUS);
void khiva_rows(const khiva_array* array, int first, int last, khiva_array* result, KHIVA_STATUS);

/* Element by element, on equal extents, in the higher of the two types. Comparisons give b8. */
void khiva_add(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_mul(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_sub(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_div(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_mod(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_pow(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_lt(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_gt(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_le(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_ge(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_eq(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_ne(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_bitand(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                  KHIVA_STATUS);
void khiva_bitor(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS);
void khiva_bitxor(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                  KHIVA_STATUS);
void khiva_bitshiftl(const khiva_array* array, int n, khiva_array* result, KHIVA_STATUS);
void khiva_bitshiftr(const khiva_array* array, int n, khiva_array* result, KHIVA_STATUS);
void khiva_not(const khiva_array* array, khiva_array* result, KHIVA_STATUS);

/* Library */

/* Writes at most 1,000 bytes to the buffer that *info points to. */
void backend_info(char** info, KHIVA_STATUS);
/* Writes "0.5.0", the level of this interface, to the buffer that *v points to. */
void version(char** v, KHIVA_STATUS);
void set_backend(const int* backend, KHIVA_STATUS);
void get_backend(int* backend, KHIVA_STATUS);
/* A mask of khiva_backend values. */
void get_backends(int* backends, KHIVA_STATUS);
/* Devices are numbered from 0 within the current back end. */
void set_device(const int* device, KHIVA_STATUS);
void get_device_id(int* device_id, KHIVA_STATUS);
void get_device_count(int* device_count, KHIVA_STATUS);
/* The most memory that a call may hold on a CUDA or OpenCL device. */
void set_device_memory_in_gb(const double* memory, KHIVA_STATUS);

/* Clustering: centroids are [n, k], and labels u32. */

/* Starts from zero centroids. Labels are [1, N]. */
void k_means(const khiva_array* tss, const int* k, khiva_array* centroids, khiva_array* labels,
             const float* tolerance, const int* max_iterations, KHIVA_STATUS);
/* Starts with series i in cluster i mod k. Labels are [N]. */
void k_shape(const khiva_array* tss, const int* k, khiva_array* centroids, khiva_array* labels,
             const float* tolerance, const int* max_iterations, KHIVA_STATUS);

/* Dimensionality: `points`, and the result, are two columns, x and y. */

/* [bins, N] */
void paa(const khiva_array* tss, const int* bins, khiva_array* result, KHIVA_STATUS);
void pip(const khiva_array* points, const int* number_ips, khiva_array* result, KHIVA_STATUS);
/* These two give both ends of each segment. */
void pla_bottom_up(const khiva_array* points, const float* max_error, khiva_array* result,
                   KHIVA_STATUS);
void pla_sliding_window(const khiva_array* points, const float* max_error, khiva_array* result,
                        KHIVA_STATUS);
void ramer_douglas_peucker(const khiva_array* points, const double* epsilon, khiva_array* result,
                           KHIVA_STATUS);
/* Replaces each y with its symbol. */
void sax(const khiva_array* points, const int* alphabet_size, khiva_array* result, KHIVA_STATUS);
void visvalingam(const khiva_array* points, const int* num_points, khiva_array* result,
                 KHIVA_STATUS);

/* Distances: [N, N], with entry (i, j) filled for i < j and 0 elsewhere. */

/* A step costs the absolute difference. */
void dtw(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void euclidean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void hamming(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void manhattan(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void sbd(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void squared_euclidean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);

/* Features of each series' distribution. Like all features, they are [1, N] unless noted. */

void abs_energy(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void binned_entropy(const khiva_array* tss, const int* max_bins, khiva_array* result, KHIVA_STATUS);
void count_above_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void count_below_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void has_duplicates(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void has_duplicate_max(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void has_duplicate_min(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void kurtosis(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void large_standard_deviation(const khiva_array* tss, const float* r, khiva_array* result,
                              KHIVA_STATUS);
/* [N] */
void length(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void maximum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void median(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void minimum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
/* The share of the distinct values that repeat. Here and below, is_sorted has no effect. */
void percentage_of_reoccurring_datapoints_to_all_datapoints(const khiva_array* tss,
                                                            const bool* is_sorted,
                                                            khiva_array* result, KHIVA_STATUS);
/* The share of the samples whose value repeats. */
void percentage_of_reoccurring_values_to_all_values(const khiva_array* tss, const bool* is_sorted,
                                                    khiva_array* result, KHIVA_STATUS);
/* [length of q, N]. precision has no effect. */
void quantile(const khiva_array* tss, const khiva_array* q, const float* precision,
              khiva_array* result, KHIVA_STATUS);
/* Counts min < x < max. */
void range_count(const khiva_array* tss, const float* min, const float* max, khiva_array* result,
                 KHIVA_STATUS);
void ratio_beyond_r_sigma(const khiva_array* tss, const float* r, khiva_array* result,
                          KHIVA_STATUS);
void ratio_value_number_to_time_series_length(const khiva_array* tss, khiva_array* result,
                                              KHIVA_STATUS);
/* [N]: -ln of the share of all pairs of samples that lie within 0.2 standard deviations. */
void sample_entropy(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void skewness(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void standard_deviation(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void sum_of_reoccurring_datapoints(const khiva_array* tss, const bool* is_sorted,
                                   khiva_array* result, KHIVA_STATUS);
void sum_of_reoccurring_values(const khiva_array* tss, const bool* is_sorted, khiva_array* result,
                               KHIVA_STATUS);
void sum_values(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void symmetry_looking(const khiva_array* tss, const float* r, khiva_array* result, KHIVA_STATUS);
void value_count(const khiva_array* tss, const float* v, khiva_array* result, KHIVA_STATUS);
void variance(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void variance_larger_than_standard_deviation(const khiva_array* tss, khiva_array* result,
                                             KHIVA_STATUS);

/* Features of the order of the samples */

void absolute_sum_of_changes(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
/* Pads a short last chunk with zeros. KHIVA_VAR means the mean here. */
void aggregated_linear_trend(const khiva_array* tss, const long* chunk_size,
                             const int* aggregation_function, khiva_array* slope,
                             khiva_array* intercept, khiva_array* rvalue, khiva_array* pvalue,
                             khiva_array* stderrest, KHIVA_STATUS);
/* [N] */
void approximate_entropy(const khiva_array* tss, const int* m, const float* r, khiva_array* result,
                         KHIVA_STATUS);
/* Wraps around if n <= 2 * lag. */
void c3(const khiva_array* tss, const long* lag, khiva_array* result, KHIVA_STATUS);
void cid_ce(const khiva_array* tss, const bool* z_normalize, khiva_array* result, KHIVA_STATUS);
/* Chunks have floor(n / num_segments) samples. */
void energy_ratio_by_chunks(const khiva_array* tss, const long* num_segments,
                            const long* segment_focus, khiva_array* result, KHIVA_STATUS);
void first_location_of_maximum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void first_location_of_minimum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
/* [m + 1, N] */
void friedrich_coefficients(const khiva_array* tss, const int* m, const float* r,
                            khiva_array* result, KHIVA_STATUS);
void index_mass_quantile(const khiva_array* tss, const float* q, khiva_array* result, KHIVA_STATUS);
void last_location_of_maximum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void last_location_of_minimum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void linear_trend(const khiva_array* tss, khiva_array* pvalue, khiva_array* rvalue,
                  khiva_array* intercept, khiva_array* slope, khiva_array* stderrest, KHIVA_STATUS);
/* [n, N] of 0 and 1. The first sample is compared only with 0; the last's right neighbor is the
 * first. */
void local_maximals(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void longest_strike_above_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void longest_strike_below_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void max_langevin_fixed_point(const khiva_array* tss, const int* m, const float* r,
                              khiva_array* result, KHIVA_STATUS);
/* These three divide by n, not by the number of terms. */
void mean_absolute_change(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void mean_change(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void mean_second_derivative_central(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void number_crossing_m(const khiva_array* tss, const int* m, khiva_array* result, KHIVA_STATUS);
void number_peaks(const khiva_array* tss, const int* n, khiva_array* result, KHIVA_STATUS);
void time_reversal_asymmetry_statistic(const khiva_array* tss, const int* lag, khiva_array* result,
                                       KHIVA_STATUS);

/* Features of correlations and spectra */

/* Over the unbiased autocorrelation at lags 1 to n - 1. */
void aggregated_autocorrelation(const khiva_array* tss, const int* aggregation_function,
                                khiva_array* result, KHIVA_STATUS);
/* [max_lag, N], from lag 0. */
void auto_correlation(const khiva_array* tss, const long* max_lag, const bool* unbiased,
                      khiva_array* result, KHIVA_STATUS);
/* [n, N] */
void auto_covariance(const khiva_array* tss, const bool* unbiased, khiva_array* result,
                     KHIVA_STATUS);
/* These two are [the longer length, series in yss, series in xss]. */
void cross_correlation(const khiva_array* xss, const khiva_array* yss, const bool* unbiased,
                       khiva_array* result, KHIVA_STATUS);
void cross_covariance(const khiva_array* xss, const khiva_array* yss, const bool* unbiased,
                      khiva_array* result, KHIVA_STATUS);
/* Uses the listed width that is nearest to w. */
void cwt_coefficients(const khiva_array* tss, const khiva_array* widths, const int* coeff,
                      const int* w, khiva_array* result, KHIVA_STATUS);
/* [4, N]: centroid, variance, skew and kurtosis. */
void fft_aggregated(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
/* The angle is in radians. */
void fft_coefficient(const khiva_array* tss, const long* coefficient, khiva_array* real,
                     khiva_array* imag, khiva_array* absolute, khiva_array* angle, KHIVA_STATUS);
void number_cwt_peaks(const khiva_array* tss, const int* max_w, khiva_array* result, KHIVA_STATUS);
/* [the greatest lag + 1, N] */
void partial_autocorrelation(const khiva_array* tss, const khiva_array* lags, khiva_array* result,
                             KHIVA_STATUS);
/* From one segment, of the whole series. */
void spkt_welch_density(const khiva_array* tss, const int* coeff, khiva_array* result,
                        KHIVA_STATUS);

/* Linear algebra */

/* [columns of a, columns of b]: the least-squares solution of least norm. */
void lls(const khiva_array* a, const khiva_array* b, khiva_array* result, KHIVA_STATUS);

/* Matrix profiles, by z-normalised Euclidean distance, with windows of m samples. Indices are u32.
 */

/* These two are [n, then the profile's other extents]. */
void find_best_n_discords(const khiva_array* profile, const khiva_array* index, long m, long n,
                          khiva_array* distances, khiva_array* indices,
                          khiva_array* subsequence_indices, bool self_join, KHIVA_STATUS);
void find_best_n_motifs(const khiva_array* profile, const khiva_array* index, long m, long n,
                        khiva_array* distances, khiva_array* indices,
                        khiva_array* subsequence_indices, bool self_join, KHIVA_STATUS);
/* [n, series in q, series in t] */
void find_best_n_occurrences(const khiva_array* q, const khiva_array* t, long n,
                             khiva_array* distances, khiva_array* indices, KHIVA_STATUS);
/* [windows of t, series in q, series in t] */
void mass(const khiva_array* q, const khiva_array* t, khiva_array* distances, KHIVA_STATUS);
/* [windows of b, series in a, series in b]; the index points into a. */
void stomp(const khiva_array* tssa, const khiva_array* tssb, long m, khiva_array* profile,
           khiva_array* index, KHIVA_STATUS);
/* [windows, N], leaving out |i - j| <= ceil(m / 2). No match gives 1e8 and the last index. */
void stomp_self_join(const khiva_array* tss, long m, khiva_array* profile, khiva_array* index,
                     KHIVA_STATUS);
/* As stomp, but f64, and a constant window matches nothing: FLT_MAX and index 4294967295. */
void matrix_profile(const khiva_array* tssa, const khiva_array* tssb, long m, khiva_array* profile,
                    khiva_array* index, KHIVA_STATUS);
/* [windows, N], leaving out |i - j| < floor(m / 4), and each window itself. */
void matrix_profile_self_join(const khiva_array* tss, long m, khiva_array* profile,
                              khiva_array* index, KHIVA_STATUS);
/* The nearest earlier and later windows. No match gives FLT_MAX and index n. */
void matrix_profile_lr(const khiva_array* tss, long m, khiva_array* left_profile,
                       khiva_array* left_index, khiva_array* right_profile,
                       khiva_array* right_index, KHIVA_STATUS);
/* [windows, 2, N]: the windows of each chain, longest chain first, beside its number from 1. */
void get_chains(const khiva_array* tss, long m, khiva_array* chains, KHIVA_STATUS);

/* Normalisation of each series. The in-place forms keep the handle. */

void decimal_scaling_norm(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void decimal_scaling_norm_in_place(khiva_array* tss, KHIVA_STATUS);
void max_min_norm(const khiva_array* tss, const double* high, const double* low,
                  const double* epsilon, khiva_array* result, KHIVA_STATUS);
void max_min_norm_in_place(khiva_array* tss, const double* high, const double* low,
                           const double* epsilon, KHIVA_STATUS);
void mean_norm(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void mean_norm_in_place(khiva_array* tss, KHIVA_STATUS);
void znorm(const khiva_array* tss, const double* epsilon, khiva_array* result, KHIVA_STATUS);
void znorm_in_place(khiva_array* tss, const double* epsilon, KHIVA_STATUS);

/* Polynomials, highest power first */

/* [deg + 1, columns of y] */
void polyfit(const khiva_array* x, const khiva_array* y, const int* deg, khiva_array* result,
             KHIVA_STATUS);
/* [n - 1, N] of c32, by descending real part. */
void roots(const khiva_array* p, khiva_array* result, KHIVA_STATUS);

/* Regression */

/* Each is [1, N], for a column of yss on the same column of xss. */
void linear(const khiva_array* xss, const khiva_array* yss, khiva_array* slope,
            khiva_array* intercept, khiva_array* rvalue, khiva_array* pvalue,
            khiva_array* stderrest, KHIVA_STATUS);

/* Regularisation */

/* Key columns come first. [runs of equal keys, n_columns_value], each over all rows of its key. */
void group_by(const khiva_array* table, const int* aggregation_function, const int* n_columns_key,
              const int* n_columns_value, khiva_array* result, KHIVA_STATUS);

/* Statistics: [1, N] unless noted. */

/* [N, N] */
void covariance_statistics(const khiva_array* tss, const bool* unbiased, khiva_array* result,
                           KHIVA_STATUS);
void kurtosis_statistics(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void ljung_box(const khiva_array* tss, const long* lags, khiva_array* result, KHIVA_STATUS);
/* The raw moment. */
void moment_statistics(const khiva_array* tss, const int* k, khiva_array* result, KHIVA_STATUS);
/* [length of q, N]. precision has no effect. */
void quantile_statistics(const khiva_array* tss, const khiva_array* q, const float* precision,
                         khiva_array* result, KHIVA_STATUS);
/* [n, 2, N]: the edges of each sample's bin, with the lowest edge lowered by precision. */
void quantiles_cut_statistics(const khiva_array* tss, const float* quantiles,
                              const float* precision, khiva_array* result, KHIVA_STATUS);
void sample_stdev_statistics(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);
void skewness_statistics(const khiva_array* tss, khiva_array* result, KHIVA_STATUS);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
