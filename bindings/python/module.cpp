// The native half of the Python package. It takes plain buffers, which the package has checked and
// allocated, so it works with any version of NumPy.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <mutex>

#include "command.h"
#include "core/globe.h"
#include "core/with_origin.h"
#include "formats/table_json.h"
#include "inputs/files/terrain_location.h"
#include "jobs/named_output.h"
#include "query/query_crs.h"
#include "store/tile_store.h"
#include "talus/core/error.h"
#include "talus/core/version.h"
#include "talus/runtime/terrain.h"
#include "talus/runtime/tile_buffers.h"

namespace py = pybind11;

namespace talus {
namespace {

/// A contiguous buffer of `Scalar`, seen as items of `T`. It holds the buffer while it lives.
template <class T, class Scalar = double>
class Items {
 public:
  explicit Items(const py::buffer& buffer) : info_(buffer.request(!std::is_const_v<T>)) {
    if (info_.ndim != 1 || info_.format != py::format_descriptor<Scalar>::format() ||
        (info_.size > 1 && info_.strides[0] != sizeof(Scalar)) ||
        info_.size * sizeof(Scalar) % sizeof(T) != 0) {
      throw py::type_error("expected a flat, contiguous array of the right type");
    }
  }
  [[nodiscard]] std::span<T> span() const {
    return {static_cast<T*>(info_.ptr), info_.size * sizeof(Scalar) / sizeof(T)};
  }

 private:
  py::buffer_info info_;
};

void raise_pending_signal() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Answers questions in batches, without the GIL, and looks for Ctrl-C between them.
template <class Question, class Answer, class Ask>
void ask_in_batches(const py::buffer& questions, const py::buffer& answers, size_t batch, Ask ask) {
  const Items<const Question> in(questions);
  const Items<Answer> out(answers);
  if (in.span().size() != out.span().size())
    throw py::value_error("there must be one answer for each question");
  for (size_t first = 0; first < in.span().size(); first += batch) {
    raise_pending_signal();
    const py::gil_scoped_release release;
    const size_t count = std::min(batch, in.span().size() - first);
    ask(in.span().subspan(first, count), out.span().subspan(first, count));
  }
}

/// The job runs on a thread of its own, since only this one can see signals and call Python.
std::string run_for_python(const std::vector<std::string>& arguments, const py::object& progress) {
  std::atomic<bool> stop = false;
  std::mutex mutex;
  std::optional<std::pair<std::string, double>> news;
  const RunOptions callbacks{.progress =
                                 [&](std::string_view stage, double done) {
                                   const std::scoped_lock lock(mutex);
                                   news.emplace(stage, done);
                                 },
                             .cancelled = [&stop] { return stop.load(); }};
  std::future<Summary> job =
      std::async(std::launch::async, [&] { return cli::run_job(arguments, callbacks); });
  try {
    for (bool done = false; !done;) {
      decltype(news) latest;
      {
        const py::gil_scoped_release release;
        done = job.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
        const std::scoped_lock lock(mutex);
        latest.swap(news);
      }
      raise_pending_signal();
      if (latest && !progress.is_none()) progress(latest->first, latest->second);
    }
  } catch (...) {
    stop = true;
    const py::gil_scoped_release release;
    job.wait();
    throw;
  }
  return job.get().to_json();
}

int run_command_line(const std::vector<std::string>& arguments) {
  std::vector<const char*> pointers{"talus"};
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  return cli::run_program(static_cast<int>(pointers.size()), pointers.data());
}

template <class T>
py::bytearray copy_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct GroundRow {
  double height;
  glm::dvec3 smooth_normal;
  glm::dvec3 sharp_normal;
  double material;
};

py::tuple mesh_tile_of(const Terrain& terrain, TileKey key) {
  const MeshTile tile = terrain.store()->read_mesh(key);
  std::vector<glm::dvec3> positions =
      vertex_positions(tile, tile_box(terrain.table().layers.at(Layer::mesh).root, key));
  std::vector<glm::dvec3> normals(tile.normals.size());
  for (size_t i = 0; i < normals.size(); ++i) {
    normals[i] = decode_normal(tile.normals[i]);
    if (terrain.table().frame == Frame::globe)
      normals[i] = normals[i] * globe::east_north_up(LonLat(positions[i]));
  }
  for (glm::dvec3& position : positions) position = terrain.placement().to_world(position);
  return py::make_tuple(copy_of(positions), copy_of(tile.indices), copy_of(normals),
                        copy_of(tile.materials));
}

void bind_queries(py::class_<Terrain>& type) {
  constexpr size_t many = size_t{1} << 22;
  constexpr size_t some = size_t{1} << 14;
  type.def("convert", [](const Terrain& terrain, const py::buffer& points, const std::string& crs) {
    const Items<glm::dvec2> places(points);
    const py::gil_scoped_release release;
    with_origin("the terrain", [&] { way_to_terrain(crs, terrain.table()).apply(places.span()); });
    for (glm::dvec2& place : places.span()) place = terrain.placement().to_world({place, 0});
  });
  type.def("to_ray_space", [](const Terrain& terrain, const py::buffer& points) {
    if (terrain.table().frame != Frame::globe) return;
    const Items<glm::dvec3> places(points);
    for (glm::dvec3& place : places.span()) place = globe::to_ecef(Geodetic(place));
  });
  type.def("heights", [](const Terrain& terrain, const py::buffer& points, const py::buffer& out,
                         bool bilinear) {
    ask_in_batches<glm::dvec2, double>(points, out, many, [&](auto questions, auto answers) {
      bilinear ? terrain.bilinear_heights(questions, answers) : terrain.heights(questions, answers);
    });
  });
  type.def("grounds", [](const Terrain& terrain, const py::buffer& points, const py::buffer& out) {
    ask_in_batches<glm::dvec2, GroundRow>(points, out, some, [&](auto questions, auto answers) {
      std::vector<std::optional<GroundPoint>> found(questions.size());
      terrain.grounds(questions, found);
      const double none = std::nan("");
      for (size_t i = 0; i < found.size(); ++i) {
        const GroundPoint at =
            found[i].value_or(GroundPoint{none, glm::dvec3(none), glm::dvec3(none)});
        answers[i] = {at.height, at.smooth_normal, at.sharp_normal,
                      static_cast<double>(at.material)};
      }
    });
  });
  type.def("ray_casts", [](const Terrain& terrain, const py::buffer& rays, const py::buffer& out) {
    ask_in_batches<Ray, double>(rays, out, some, [&](auto questions, auto answers) {
      for (size_t i = 0; i < questions.size(); ++i) {
        answers[i] = terrain.ray_cast(questions[i]).value_or(RayHit{std::nan("")}).distance;
      }
    });
  });
  type.def("lines_of_sight",
           [](const Terrain& terrain, const py::buffer& ends, const py::buffer& out) {
             ask_in_batches<std::array<glm::dvec3, 2>, double>(
                 ends, out, some, [&](auto questions, auto answers) {
                   for (size_t i = 0; i < questions.size(); ++i)
                     answers[i] = terrain.line_of_sight(questions[i][0], questions[i][1]);
                 });
           });
}

void bind_terrain(py::module_& module) {
  using Triple = std::array<double, 3>;
  using Key = std::array<int, 3>;
  py::class_<Terrain> type(module, "Terrain");
  type.def_static("open", [](const std::string& path, std::optional<bool> mesh) {
    const py::gil_scoped_release release;
    return Terrain::open(
        open_terrain_at(path),
        {mesh ? std::optional(*mesh ? Layer::mesh : Layer::height) : std::nullopt});
  });
  type.def_static("from_heights",
                  [](const py::buffer& heights, int columns, int rows, double dx, double dy) {
                    const Items<const float, float> values(heights);
                    const py::gil_scoped_release release;
                    return Terrain::from_heights(values.span(), {columns, rows}, {dx, dy});
                  });
  type.def("placed", [](const Terrain& terrain, Triple offset, Triple scale) {
    return terrain.placed({{offset[0], offset[1], offset[2]}, {scale[0], scale[1], scale[2]}});
  });
  type.def("table", [](const Terrain& terrain) { return encode_table(terrain.table()); });
  type.def("is_mesh", [](const Terrain& terrain) { return terrain.surface() == Layer::mesh; });
  type.def("bounds", [](const Terrain& terrain) { return copy_of(std::vector{terrain.bounds()}); });
  type.def("index", [](const Terrain& terrain) {
    return copy_of(std::vector(terrain.index().begin(), terrain.index().end()));
  });
  type.def("materials", [](const Terrain& terrain) {
    std::vector<std::string> names;
    for (const Material& material : terrain.materials()) names.push_back(material.name);
    return names;
  });
  type.def("mesh_tile", [](const Terrain& terrain, Key key) {
    return mesh_tile_of(terrain, {key[0], key[1], key[2]});
  });
  type.def("height_tile", [](const Terrain& terrain, Key key) {
    const HeightBuffers tile =
        read_height_buffers(terrain, {key[0], key[1], key[2]}, {.normals = false});
    return py::make_tuple(copy_of(tile.heights), tile.first.x, tile.first.y, tile.stride);
  });
  bind_queries(type);
}

/// Frames go by their names, and "" is none.
std::string frame_for_shards(const std::string& job, const std::vector<std::string>& sources,
                             const std::string& output, const std::string& frame, bool force) {
  std::optional<Frame> given;
  if (!frame.empty()) given = frame == to_string(Frame::globe) ? Frame::globe : Frame::local;
  const std::optional<Frame> needed = check_sharded_job(job, sources, output, given, force);
  return needed ? std::string(to_string(*needed)) : "";
}

}  // namespace
}  // namespace talus

PYBIND11_MODULE(_core, module) {  // NOLINT
  py::register_exception<talus::Error>(module, "Error");
  py::register_exception<talus::cli::UsageError>(module, "UsageError", PyExc_ValueError);
  module.attr("version") = talus::version();
  module.def("run", talus::run_for_python);
  module.def("main", talus::run_command_line, py::call_guard<py::gil_scoped_release>());
  module.def("frame_for_shards", talus::frame_for_shards, py::call_guard<py::gil_scoped_release>());
  talus::bind_terrain(module);
}
