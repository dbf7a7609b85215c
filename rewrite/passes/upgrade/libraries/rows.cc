// What training code breaks on beside its framework: Python itself, and other libraries.
#include "rewrite/passes/upgrade/libraries/pictures.h"
#include "rewrite/passes/upgrade/refinements.h"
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

constexpr Row Picture(std::string_view names, const Helper* helper) {
  return {.rule = "scipy-images",
          .home = "scipy.misc",
          .names = names,
          .helper = helper,
          .why = "is gone since SciPy 1.3",
          .advice = "use Pillow, and note that the old one first stretched all but uint8 arrays",
          .gone = {1, 3},
          .refine = DoubtRareModes,
          .example = "import scipy.misc\ny = scipy.misc.imresize(image, (6, 6))"};
}

constexpr Row Gone(std::string_view home, std::string_view names, std::string_view advice,
                   std::string_view now = {}, std::string_view doubt = {}) {
  return {.rule = "python-module",
          .home = home,
          .names = names,
          .now = now,
          .why = home == "pkg_resources" ? "is gone from today's setuptools"
                                         : "is gone from Python 3.12",
          .advice = advice,
          .doubt = doubt,
          .needs = {3, 8},
          .gone = {3, 12},
          .example = "import imp\ny = imp.new_module(\"settings\").__name__"};
}

constexpr Helper kLoadSource{"load_source", R"(def $name(name, pathname, file=None):
    """Runs a file as the module of that name, as `imp` once did."""
    loader = @importlib.machinery.SourceFileLoader(name, pathname)
    spec = @importlib.util.spec_from_loader(name, loader)
    module = @sys.modules.setdefault(name, @importlib.util.module_from_spec(spec))
    module.__file__ = pathname
    loader.exec_module(module)
    return module)",
                             nullptr, "imp.load_source"};

constexpr Helper kStrtobool{"strtobool", R"(def $name(val):
    """1 for a word that means yes and 0 for one that means no, as in distutils."""
    for truth, words in enumerate(('n no f false off 0', 'y yes t true on 1')):
        if val.lower() in words.split():
            return truth
    raise ValueError('neither yes nor no: ' + val))",
                            nullptr, "distutils.util.strtobool"};

constexpr Helper kGcd{"gcd", R"(def $name(a, b):
    """Unlike `math.gcd`, it takes any numbers, and has the sign of `b`."""
    return $name(b, a % b) if b else a)",
                      nullptr, "fractions.gcd"};

constexpr Helper kClock{"clock", R"(def $name():
    """The time that has passed on Windows, and that of the processor elsewhere."""
    return @time.perf_counter() if @os.name == 'nt' else @time.process_time())",
                        nullptr, "time.clock"};

constexpr Row WithHelper(Row row, const Helper& helper) {
  row.helper = &helper;
  row.refine = DoubtClassAttribute;
  return row;
}

constexpr Row Skimage(std::string_view home, std::string_view names, std::string_view signature,
                      std::string_view now, std::string_view advice = {}) {
  return {.rule = "skimage",
          .home = home,
          .names = names,
          .signature = signature,
          .now = now,
          .why = "is gone from today's scikit-image",
          .advice = advice,
          .example = "from skimage.util import pad\ny = pad(image[0, 0], 1, \"edge\")"};
}

constexpr Helper kCircle{"circle", R"(def $name(r, c, radius, shape=None):
    """The pixels of a disk, by the arguments that scikit-image once took."""
    return @skimage.draw.disk((r, c), radius, shape=shape))",
                         nullptr, "skimage.draw.circle"};

constexpr Row Librosa(std::string_view home, std::string_view names, std::string_view signature,
                      std::string_view when, std::string_view now) {
  return {.rule = "librosa",
          .home = home,
          .names = names,
          .signature = signature,
          .when = when,
          .now = now,
          .why = "takes these arguments only by keyword since librosa 0.10",
          .gone = {0, 10},
          .refine = KeepLibrosaDefaults,
          .example = "import librosa\ny = librosa.filters.mel(8000, 16, 2)"};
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
    WithHelper(Python("fractions", "gcd", "", {3, 9}), kGcd),
    Python("inspect", "getargspec", "@inspect.getfullargspec", {3, 11},
           "the new result has seven fields, and `keywords` is `varkw` there"),
    WithHelper(Python("time", "clock", "", {3, 8}), kClock),
    {.rule = "random-arguments",
     .home = "random",
     .names = "randint randrange",
     .signature = "*bounds ...",
     .now = "=",
     .why = "raises for a float since Python 3.12",
     .advice = "make each bound an integer",
     .gone = {3, 12},
     .refine = HasFloatBound,
     .example = "import random\ny = random.randint(4 / 2, 2)"},
    {.rule = "random-arguments",
     .home = "random",
     .names = "sample",
     .signature = "population k",
     .now = "$$(@builtins.tuple($population), ...)",
     .why = "raises for a set or the keys of a dict since Python 3.11",
     .gone = {3, 11},
     .refine = SamplesSet},
    Gone("imp", "new_module", "", "@types.ModuleType"),
    WithHelper(Gone("imp", "load_source", ""), kLoadSource),
    Gone("imp", "imp load_module find_module", "use `importlib`"),
    WithHelper(Gone("distutils.util", "strtobool", ""), kStrtobool),
    Gone("distutils.version", "LooseVersion StrictVersion", "", "@packaging.version.Version",
         "`packaging` must be installed, and its versions do not compare with strings"),
    Gone("distutils.spawn", "find_executable", "", "@shutil.which",
         "`which` does not look in the working folder"),
    Gone("distutils.core", "setup Extension", "", "@setuptools.%"),
    Gone("distutils.dir_util", "copy_tree", "use `shutil.copytree` with `dirs_exist_ok=True`"),
    Gone("distutils", "distutils", "use `setuptools`, `packaging` or `shutil`"),
    [] {
      Row row = Gone("pkg_resources", "get_distribution", "", "@importlib.metadata.distribution");
      row.refine = AsksOnlyForVersion;
      return row;
    }(),
    Gone("pkg_resources", "parse_version", "", "@packaging.version.parse",
         "`packaging` must be installed"),
    Gone("pkg_resources",
         "pkg_resources DistributionNotFound VersionConflict parse_requirements require "
         "resource_filename resource_stream resource_string working_set",
         "use `importlib.metadata`, `importlib.resources` or `packaging`"),
    {.rule = "colour-cycle",
     .home = "matplotlib.*",
     .names = "rcParams",
     .now = "=",
     .why = "gives its colours as numbers now, and this function reads them as hexadecimal text",
     .advice = "pass each through `matplotlib.colors.to_hex`",
     .refine = ReadsColoursAsText,
     .example =
         "import matplotlib.pyplot as plt\n"
         "y = [int(c[1:], 16) for c in plt.rcParams[\"axes.prop_cycle\"].by_key()[\"color\"]]"},
    {.rule = "protobuf",
     .home = "tensorboard_logger",
     .why =
         "this code was generated for an old protobuf, and the compiled part of today's refuses it",
     .example = "import tensorboard_logger"},
    Pillow("ANTIALIAS", "@PIL.Image.LANCZOS"),
    {.rule = "pillow",
     .home = "PIL",
     .names = "PILLOW_VERSION",
     .now = "@PIL.__version__",
     .why = "is gone from Pillow 9",
     .gone = {9, 0}},
    Pillow("LINEAR", "@PIL.Image.BILINEAR"),
    Pillow("CUBIC", "@PIL.Image.BICUBIC"),
    {.rule = "pillow-text",
     .home = "PIL.ImageFont",
     .why = "fonts have no `getsize` since Pillow 10, and drawings no `textsize`",
     .gone = {10, 0},
     .example = "from PIL import ImageFont\ny = len(ImageFont.load_default().getsize(\"a\"))"},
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
    SciPy("scipy.integrate", "trapz", "@scipy.integrate.trapezoid", {1, 14}, {1, 6}),
    SciPy("scipy.integrate", "cumtrapz", "@scipy.integrate.cumulative_trapezoid", {1, 14}, {1, 6}),
    SciPy("scipy.sparse.linalg.eigen.arpack", "eigs eigsh", "@scipy.sparse.linalg.%", {1, 8}),
    SciPy("scipy", "interp", "@numpy.interp", {1, 12}),
    Picture("imread", &kImread),
    Picture("toimage", &kToimage),
    Picture("imresize", &kImresize),
    Picture("imsave", &kImsave),
    Picture("imrotate bytescale fromimage imfilter imshow", nullptr),
    Skimage("skimage.util", "pad", "", "@numpy.pad"),
    Skimage(
        "skimage.measure", "compare_psnr", "im_true im_test data_range=_",
        "@skimage.metrics.peak_signal_noise_ratio($im_true, $im_test, data_range=$data_range?)"),
    Skimage("skimage.measure", "compare_mse", "im1 im2",
            "@skimage.metrics.mean_squared_error($im1, $im2)"),
    Skimage("skimage.measure", "compare_ssim", "", "",
            "use `skimage.metrics.structural_similarity`, with `channel_axis` and `data_range`"),
    Skimage("skimage.color", "rgb2grey", "", "@skimage.color.rgb2gray"),
    WithHelper(Skimage("skimage.draw", "circle", "", ""), kCircle),
    Librosa("librosa.filters", "mel", "sr n_fft n_mels=_ fmin=_ fmax=_ htk=_ norm=_ dtype=_",
            "!sr=", "$$(sr=$sr, ...)"),
    Librosa("librosa.*", "load", "path sr mono=_ offset=_ duration=_ dtype=_ res_type=_",
            "!sr=", "$$($path, sr=$sr, ...)"),
    Librosa("librosa.*", "resample", "y orig_sr target_sr res_type=_ fix=_ scale=_ ...",
            "!orig_sr=", "$$($y, orig_sr=$orig_sr, ...)"),
    Librosa("librosa.*", "stft", "y n_fft hop_length=_ win_length=_ window=_ center=_ ...",
            "!n_fft=", "$$($y, n_fft=$n_fft, ...)"),
    Librosa("librosa.*", "istft", "stft_matrix hop_length win_length=_ window=_ center=_ ...",
            "!hop_length=", "$$($stft_matrix, hop_length=$hop_length, ...)"),
    Librosa("librosa.util", "pad_center fix_length", "data size axis=_ ...",
            "!size=", "$$($data, size=$size, ...)"),
    Librosa("librosa.effects", "trim split", "y top_db ref=_ frame_length=_ hop_length=_",
            "!top_db=", "$$($y, top_db=$top_db, ...)"),
    Librosa("librosa.feature", "melspectrogram mfcc", "y sr=_ S=_ ...", "!y=", "$$(y=$y, ...)"),
    {.rule = "librosa",
     .home = "librosa",
     .names = "output",
     .why = "is gone since librosa 0.8",
     .advice = "use `soundfile.write(path, y, sr)`",
     .gone = {0, 8}},
};

}  // namespace

std::span<const Row> LibraryRows() { return kLibraries; }

}  // namespace irtool::upgrade
