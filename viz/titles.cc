#include "viz/titles.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

namespace irtool::viz {
namespace {

struct Point {
  double x = 0;
  double y = 0;
};

// Of `1,2 3,4` or `1,2,3,4`. Those marked `s,` or `e,` are the tips of arrows.
std::vector<Point> PointsIn(std::string text, size_t* tips = nullptr) {
  const auto is_mark = [](char c) { return c == 's' || c == 'e'; };
  if (tips != nullptr) *tips = static_cast<size_t>(std::ranges::count_if(text, is_mark));
  std::ranges::replace_if(text, [&](char c) { return c == ',' || is_mark(c); }, ' ');
  std::istringstream numbers(text);
  std::vector<Point> points;
  for (Point point; numbers >> point.x >> point.y;) points.push_back(point);
  return points;
}

// Points along a chain of cubic curves, a few points apart.
void Sample(const std::string& path, std::vector<Point>& samples) {
  size_t tips = 0;
  const std::vector<Point> p = PointsIn(path, &tips);
  samples.insert(samples.end(), p.begin(),
                 p.begin() + static_cast<ptrdiff_t>(std::min(tips, p.size())));
  for (size_t i = tips; i + 3 < p.size(); i += 3) {
    const int steps =
        4 + static_cast<int>(std::hypot(p[i + 3].x - p[i].x, p[i + 3].y - p[i].y) / 2);
    for (int step = 0; step <= steps; ++step) {
      const double t = 1.0 * step / steps;
      const auto along = [&, u = 1 - t](double Point::* axis) {
        return u * u * (u * p[i].*axis + 3 * t * p[i + 1].*axis) +
               t * t * (3 * u * p[i + 2].*axis + t * p[i + 3].*axis);
      };
      samples.push_back({along(&Point::x), along(&Point::y)});
    }
  }
}

}  // namespace

bool MoveTitles(const std::string& layout, Indents& indents) {
  constexpr double kPointsPerInch = 72;
  constexpr double kClearance = 4;
  constexpr std::string_view kFrame = "cluster_";
  const nlohmann::json graph = nlohmann::json::parse(layout, nullptr, /*allow_exceptions=*/false);
  if (!graph.contains("edges")) return false;
  std::vector<Point> samples;
  for (const nlohmann::json& edge : graph["edges"]) Sample(edge.value("pos", ""), samples);

  bool has_moved = false;
  for (const nlohmann::json& frame : graph["objects"]) {
    const std::string name = frame.value("name", "");
    const std::vector<Point> centre = PointsIn(frame.value("lp", ""));
    if (!name.starts_with(kFrame) || centre.empty()) continue;
    const Point size = PointsIn(frame.value("lwidth", "0") + "," + frame.value("lheight", "0"))[0];
    const double whole = size.x * kPointsPerInch;
    std::vector<double> crossings;  // From the left end of the space for the title.
    for (const Point sample : samples) {
      if (std::abs(sample.y - centre[0].y) <= (size.y * kPointsPerInch + kClearance) / 2)
        crossings.push_back(sample.x - centre[0].x + whole / 2);
    }
    std::ranges::sort(crossings);
    Indent& indent = indents[std::stoul(name.substr(kFrame.size()))];
    const double width = whole - indent.left - indent.right;
    const auto gap_from = [&](double left) {
      for (const double x : crossings) {
        if (x > left - 1 && x < left + width + 1) left = x + kClearance;
      }
      return static_cast<int>(std::ceil(left));
    };
    if (gap_from(indent.left) == indent.left) continue;
    // The space never shrinks, or the layouts could take turns.
    const int left = gap_from(0);
    indent = {left, std::max(indent.left + indent.right - left, 0)};
    has_moved = true;
  }
  return has_moved;
}

}  // namespace irtool::viz
