// What stands in for the picture functions that `scipy.misc` had until SciPy 1.2.
#pragma once

#include "rewrite/helpers.h"

namespace irtool::upgrade {

inline constexpr Helper kImread{"imread", R"(def $name(name, flatten=False, mode=None):
    """Reads a picture into an array, as SciPy once did."""
    image = @PIL.Image.open(name)
    if mode is None and image.mode == 'P':
        mode = 'RGBA' if 'transparency' in image.info else 'RGB'
    if mode is not None:
        image = image.convert(mode)
    if flatten or image.mode == '1':
        image = image.convert('F' if flatten else 'L')
    return @numpy.array(image))",
                                nullptr, "scipy.misc.imread"};

inline constexpr Helper kToimage{
    "toimage",
    R"(def $name(arr, high=255, low=0, cmin=None, cmax=None, *, mode=None, channel_axis=None):
    """Makes a picture of an array. As SciPy did, it stretches all but uint8 to the whole range."""
    data = @numpy.asarray(arr)
    if mode not in (None, 'F', 'L', 'RGB', 'RGBA'):
        raise ValueError('use Pillow for the mode ' + mode)
    if mode == 'F':
        return @PIL.Image.fromarray(data.astype('float32'))
    if data.dtype != 'uint8':
        cmin = data.min() if cmin is None else cmin
        cmax = data.max() if cmax is None else cmax
        data = (data - cmin) * (float(high - low) / float(cmax - cmin or 1)) + low
        data = (data.clip(low, high) + 0.5).astype('uint8')
    if data.ndim == 3:
        if channel_axis is None:
            channel_axis = data.shape.index(3 if 3 in data.shape else 4)
        data = @numpy.moveaxis(data, channel_axis, 2)
    return @PIL.Image.fromarray(data))",
    nullptr, "scipy.misc.toimage"};

inline constexpr Helper kImresize{"imresize", R"(def $name(arr, size, interp='bilinear', mode=None):
    """Resizes by a percentage, by a fraction or to (height, width), as SciPy once did."""
    image = $needed(arr, mode=mode)
    if @numpy.ndim(size) == 0:
        factor = size if isinstance(size, (float, @numpy.floating)) else size / 100
        size = int(image.height * factor), int(image.width * factor)
    method = getattr(@PIL.Image, 'BICUBIC' if interp == 'cubic' else interp.upper())
    return @numpy.array(image.resize((size[1], size[0]), method)))",
                                  &kToimage, "scipy.misc.imresize"};

inline constexpr Helper kImsave{"imsave", R"(def $name(name, arr, format=None):
    """Saves an array as a picture, as SciPy once did."""
    $needed(arr, channel_axis=2).save(name, format))",
                                &kToimage, "scipy.misc.imsave"};

}  // namespace irtool::upgrade
