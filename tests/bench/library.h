// Times the calls of gjbeam.h, at a low and a high rate, and prints a Markdown table.
#pragma once

void bench_library(void);
