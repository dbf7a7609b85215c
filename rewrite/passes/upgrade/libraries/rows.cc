// What training code breaks on beside its framework: Python itself, Pillow, PyYAML and SciPy.
#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {
namespace {

constexpr Row Python(std::string_view home, std::string_view names, std::string_view now,
                     Release gone, std::string_view doubt = {}) {
  return {.rule = "python-renamed",
          .home = home,
          .names = names,
          .now = now,
          .why = "is gone from today's Python",
          .doubt = doubt,
          .gone = gone,
          .example = "import collections\ny = isinstance([], collections.Iterable)"};
}

constexpr Row Pillow(std::string_view names, std::string_view now) {
  return {.rule = "pillow",
          .home = "PIL.Image",
          .names = names,
          .now = now,
          .why = "is gone from Pillow 10",
          .gone = {10, 0},
          .example =
              "from PIL import Image\n"
              "y = list(Image.fromarray(image).resize((2, 1), Image.ANTIALIAS).tobytes())"};
}

constexpr Row SciPy(std::string_view home, std::string_view names, std::string_view now,
                    Release gone, Release needs = {}) {
  return {.rule = "scipy-moved",
          .home = home,
          .names = names,
          .now = now,
          .why = "is gone from today's SciPy",
          .needs = needs,
          .gone = gone,
          .example = "import scipy.signal\ny = scipy.signal.hann(4) + scipy.ones(4)"};
}

constexpr Row Picture(std::string_view names, std::string_view advice) {
  return {.rule = "scipy-images",
          .home = "scipy.misc",
          .names = names,
          .why = "is gone since SciPy 1.3",
          .advice = advice,
          .gone = {1, 3},
          .example = "import scipy.misc\ny = scipy.misc.imresize(image, (3, 3))"};
}

constexpr Row kLibraries[] = {
    Python("collections",
           "AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container "
           "Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView "
           "MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView",
           "@collections.abc.%", {3, 10}),
    Python("base64", "encodestring", "@base64.encodebytes", {3, 9}),
    Python("base64", "decodestring", "@base64.decodebytes", {3, 9}),
    Python("imp", "reload", "@importlib.reload", {3, 12}),
    Python("fractions", "gcd", "@math.gcd", {3, 9},
           "`math.gcd` takes only integers, and is never negative"),
    Python("inspect", "getargspec", "@inspect.getfullargspec", {3, 11},
           "the new result has seven fields, and `keywords` is `varkw` there"),
    Python("time", "clock", "@time.process_time", {3, 8},
           "on Windows, `clock` gave the time that had passed, and not the processor's"),
    {.rule = "python-renamed",
     .home = "imp",
     .names = "load_source load_module find_module new_module",
     .why = "is gone from Python 3.12",
     .advice = "use `importlib.util.spec_from_file_location` and `module_from_spec`",
     .gone = {3, 12}},
    Pillow("ANTIALIAS", "@PIL.Image.LANCZOS"),
    Pillow("LINEAR", "@PIL.Image.BILINEAR"),
    Pillow("CUBIC", "@PIL.Image.BICUBIC"),
    // It is what 5.1 to 5.4 chose. It raises for a tag that would run code.
    {.rule = "yaml-loader",
     .home = "yaml",
     .names = "load load_all",
     .signature = "stream Loader=_",
     .when = "!Loader",
     .now = "$$(..., Loader=@yaml.FullLoader)",
     .why = "needs a `Loader` since PyYAML 6",
     .needs = {5, 1},
     .gone = {6, 0},
     .example = "import yaml\ny = yaml.load(\"sizes: !!python/tuple [2, 3]\")[\"sizes\"]",
     .declines = "always to choose the loader that lets the file run code."},
    SciPy("scipy.signal",
          "barthann bartlett blackman blackmanharris bohman boxcar chebwin cosine exponential "
          "flattop "
          "gaussian general_gaussian hamming hann kaiser nuttall parzen triang tukey",
          "@scipy.signal.windows.%", {1, 13}, {1, 1}),
    SciPy("scipy.signal", "hanning", "@scipy.signal.windows.hann", {1, 9}, {1, 1}),
    SciPy("scipy.misc", "comb factorial factorial2 logsumexp", "@scipy.special.%", {1, 3}, {0, 19}),
    // Not `sqrt`, `log` or `power`, which gave complex numbers for negative ones.
    SciPy(
        "scipy",
        "absolute amax amin arange argmax argmin argsort array asarray ceil concatenate cos cumsum "
        "diag dot empty exp eye float32 float64 floor hstack inf int32 int64 isnan linspace "
        "maximum mean median minimum nan ndarray newaxis ones pi prod reshape sin std sum tanh "
        "tile "
        "transpose uint8 unique vstack where zeros zeros_like",
        "@numpy.%", {1, 12}),
    Picture("imread",
            "use `numpy.asarray(PIL.Image.open(path))`, with `.convert` for a palette or a mode"),
    Picture("imsave toimage imresize imrotate bytescale",
            "use Pillow, and note that the old one first stretched all but uint8 arrays to 0..255"),
};

}  // namespace

std::span<const Row> LibraryRows() { return kLibraries; }

}  // namespace irtool::upgrade
