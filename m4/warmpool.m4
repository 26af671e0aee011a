dnl WARMPOOL_SLURM: find libslurm, which has a pkg-config file only from 24.05.
AC_DEFUN([WARMPOOL_SLURM], [
  AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed])],
              [SLURM_CFLAGS="-I$withval/include"
               SLURM_LIBS="-L$withval/lib64 -L$withval/lib -Wl,-rpath,$withval/lib64:$withval/lib"])
  saved_CPPFLAGS=$CPPFLAGS
  saved_LDFLAGS=$LDFLAGS
  CPPFLAGS="$CPPFLAGS $SLURM_CFLAGS"
  LDFLAGS="$LDFLAGS $SLURM_LIBS"
  AC_CHECK_HEADER([slurm/slurm.h], [],
                  [AC_MSG_ERROR([slurm/slurm.h is missing: install libslurm-dev or use --with-slurm])])
  AC_CHECK_LIB([slurm], [slurm_init], [SLURM_LIBS="$SLURM_LIBS -lslurm"],
               [AC_MSG_ERROR([libslurm 22.05 or newer is missing])])
  dnl Names that changed between 24.11 and 26.05; plugin/slurm/libslurm.h uses the answers.
  AC_CHECK_DECLS([SELECT_MEMORY, slurm_free_conf], [], [], [[#include <slurm/slurm.h>]])
  AC_CHECK_MEMBERS([job_desc_msg_t.job_id, slurm_conf_t.prolog_timeout], [], [],
                   [[#include <slurm/slurm.h>]])
  CPPFLAGS=$saved_CPPFLAGS
  LDFLAGS=$saved_LDFLAGS
  AC_SUBST([SLURM_CFLAGS])
  AC_SUBST([SLURM_LIBS])
])

dnl WARMPOOL_STRICT_FLAGS: the switches that scripts/check uses and users' builds leave off.
AC_DEFUN([WARMPOOL_STRICT_FLAGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings fatal])])
  AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
  STRICT_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes"
  AS_IF([test "$enable_werror" = yes], [STRICT_CFLAGS="$STRICT_CFLAGS -Werror"])
  AS_IF([test "$enable_sanitizers" = yes],
        [STRICT_CFLAGS="$STRICT_CFLAGS -fsanitize=address,undefined,float-cast-overflow"
         STRICT_CFLAGS="$STRICT_CFLAGS -fno-sanitize-recover=all -fno-omit-frame-pointer"])
  AC_SUBST([STRICT_CFLAGS])
])
