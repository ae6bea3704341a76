#include <khiva_c.h>
#include <stdio.h>

int main(void) {
  const double values[] = {1, 2, 3, 10, 20, 30};
  const long long dims[] = {3, 2};
  int code;
  char message[KHIVA_ERROR_LENGTH];
  khiva_array series;
  khiva_array means;
  double result[2];

  create_array(values, 2, dims, &series, KHIVA_F64, &code, message);
  if (code == 0) mean(&series, &means, &code, message);
  if (code == 0) get_data(&means, result, &code, message);
  if (code != 0) {
    fprintf(stderr, "%s\n", message);
    return 1;
  }
  printf("%g %g\n", result[0], result[1]);
  delete_array(&means, &code, message);
  delete_array(&series, &code, message);
  return code;
}
