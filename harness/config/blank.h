#pragma once

/* What `init` writes where it cannot tell. No command may hold it. */
#define CONFIG_BLANK "<FILL-IN>"
