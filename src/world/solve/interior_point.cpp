// Mehrotra's predictor-corrector method (SIAM J. Optim. 2(4), 1992), on Eigen's sparse Cholesky.
//
// Each side of a limit is `sum <= bound + breach - room`, with breach and room not negative. It
// pushes with a force from 0 to its price. At the answer, room x force and breach x (price - force)
// are both zero, and the method shrinks those products together.
#include "world/solve/interior_point.h"

#include <Eigen/SparseCholesky>
#include <algorithm>

#include "core/fail.h"
#include "core/progress.h"

namespace talus {
namespace {

/// Metres that a limit yields for each unit of force. Without it, the matrix would outgrow the
/// precision of doubles.
constexpr double compliance = 1e-10;
constexpr double final_product = 1e-4;
constexpr int most_iterations = 200;

/// The symmetric matrix of a Newton step. Its pattern is settled once.
class NewtonMatrix {
 public:
  explicit NewtonMatrix(const HeightProblem& problem) {
    const auto size = static_cast<int>(problem.heights.size());
    std::vector<Eigen::Triplet<double>> entries;
    // This keeps a group that nothing holds in place from making the matrix singular.
    for (int i = 0; i < size; ++i) entries.emplace_back(i, i, 1e-6);
    const auto add = [&](const HeightSum& sum, double weight) {
      visit_pairs(sum, [&](int row, int column, double product) {
        entries.emplace_back(row, column, weight * product);
      });
    };
    for (const HeightWish& wish : problem.wishes) add(wish.sum, 2 * wish.weight);
    for (const HeightLimit& limit : problem.limits) add(limit.sum, 0);
    matrix_.resize(size, size);
    matrix_.setFromTriplets(entries.begin(), entries.end());
    entries = decltype(entries)();
    of_wishes_ = matrix_;
    for (uint32_t limit = 0; limit < problem.limits.size(); ++limit) {
      visit_pairs(problem.limits[limit].sum, [&](int row, int column, double product) {
        const ptrdiff_t at = &matrix_.coeffRef(row, column) - matrix_.valuePtr();
        shares_.push_back({static_cast<uint32_t>(at), limit, product});
      });
    }
    factors_.analyzePattern(matrix_);
  }

  /// The wishes' own part of the matrix, times `heights`.
  [[nodiscard]] Eigen::VectorXd wishes_times(const Eigen::VectorXd& heights) const {
    return of_wishes_.selfadjointView<Eigen::Lower>() * heights;
  }

  /// `stiffness` has one item for each limit.
  void factorise(const std::vector<double>& stiffness) {
    double* values = matrix_.valuePtr();
    std::copy_n(of_wishes_.valuePtr(), of_wishes_.nonZeros(), values);
    for (const Share& share : shares_) values[share.at] += stiffness[share.limit] * share.product;
    factors_.factorize(matrix_);
  }
  [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& pushes) const {
    return factors_.solve(pushes);
  }

 private:
  struct Share {
    uint32_t at;
    uint32_t limit;
    double product;
  };

  template <class Visit>
  static void visit_pairs(const HeightSum& sum, Visit visit) {
    for (size_t i = 0; i < sum.which.size(); ++i) {
      for (size_t j = 0; j <= i; ++j) {
        if (sum.times[i] == 0 || sum.times[j] == 0) continue;
        visit(std::max(sum.which[i], sum.which[j]), std::min(sum.which[i], sum.which[j]),
              sum.times[i] * sum.times[j]);
      }
    }
  }

  Eigen::SparseMatrix<double> matrix_;
  Eigen::SparseMatrix<double> of_wishes_;
  std::vector<Share> shares_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors_;
};

class InteriorPoint {
 public:
  InteriorPoint(const HeightProblem& problem, const RunOptions& run)
      : run_(run),
        matrix_(problem),
        limits_(problem.limits.begin(), problem.limits.end()),
        heights_(Eigen::VectorXd::Zero(std::ssize(problem.heights))),
        pull_(heights_),
        per_limit_(limits_.size()) {
    for (const HeightWish& wish : problem.wishes)
      spread(wish.sum, 2 * wish.weight * wish.value, pull_);
    // The start is where the wishes alone would be.
    matrix_.factorise(per_limit_);
    heights_ = matrix_.solve(pull_);
    sides_.reserve(2 * limits_.size());
    for (uint32_t i = 0; i < limits_.size(); ++i) {
      if (std::isfinite(limits_[i].most)) add_side(i, 1, limits_[i].most);
      if (std::isfinite(limits_[i].least)) add_side(i, -1, -limits_[i].least);
    }
  }

  std::vector<double> run() {
    for (int iteration = 0; iteration < most_iterations && !sides_.empty(); ++iteration) {
      check_cancelled(run_);
      const double product = prepare();
      if (product < 2 * final_product && left_to_mend_ < 1e-6) break;
      const double reach = find_step(0, false);
      const double eased = std::pow(mean_product_after(std::min(reach, 1.0)) / product, 2);
      take_step(std::min(1.0, 0.995 * find_step(std::max(eased * product, final_product), true)));
    }
    if (!heights_.allFinite()) fail("the heights of the roads and rivers cannot be solved.");
    return {heights_.begin(), heights_.end()};
  }

 private:
  struct Side {
    uint32_t limit;
    float sign;
    double bound;
    double price;
    double force;
    double room;
    double breach;
    double stiffness = 0;
    /// The step, of which `force_step` first holds the part that no height's move causes.
    double force_step = 0;
    double room_step = 0;
    double breach_step = 0;
  };

  static void spread(const HeightSum& sum, double amount, Eigen::VectorXd& to) {
    for (size_t i = 0; i < sum.which.size(); ++i) to[sum.which[i]] += sum.times[i] * amount;
  }
  static double value_of(const HeightSum& sum, const Eigen::VectorXd& heights) {
    double value = 0;
    for (size_t i = 0; i < sum.which.size(); ++i) value += sum.times[i] * heights[sum.which[i]];
    return value;
  }

  void add_side(uint32_t limit, float sign, double bound) {
    // A start with forces as great as the answer's takes a quarter of the iterations of a timid
    // one.
    constexpr double first_product = 3e6;
    constexpr double least_room = 30;
    const double price = limits_[limit].price;
    const double excess = sign * value_of(limits_[limit].sum, heights_) - bound;
    const double force =
        std::min(first_product / std::max(std::abs(excess), least_room), price / 2);
    sides_.push_back(
        {limit, sign, bound, price, force, first_product / force, first_product / (price - force)});
  }

  /// Factorises the matrix for where the method stands, and returns the mean product there.
  double prepare() {
    std::ranges::fill(per_limit_, 0);
    double products = 0;
    for (Side& side : sides_) {
      const double spare = side.price - side.force;
      side.stiffness = 1 / (side.room / side.force + side.breach / spare + compliance);
      per_limit_[side.limit] += side.stiffness;
      products += side.room * side.force + side.breach * spare;
    }
    matrix_.factorise(per_limit_);
    unbalanced_ = pull_ - matrix_.wishes_times(heights_);
    return products / (2 * static_cast<double>(sides_.size()));
  }

  /// Finds the step towards products of `target`, and returns how much of it keeps all positive.
  /// A correcting step allows for the products of the step before it.
  double find_step(double target, bool corrects) {
    Eigen::VectorXd pushes = unbalanced_;
    for (Side& side : sides_) {
      const HeightSum& sum = limits_[side.limit].sum;
      const double cross = corrects ? side.force_step : 0;
      side.room_step = (target - cross * side.room_step) / side.force - side.room;
      side.breach_step =
          (target + cross * side.breach_step) / (side.price - side.force) - side.breach;
      const double excess = side.sign * value_of(sum, heights_) - side.bound -
                            compliance * side.force + side.room + side.room_step - side.breach -
                            side.breach_step;
      side.force_step = side.stiffness * excess;
      spread(sum, -side.sign * (side.force + side.force_step), pushes);
    }
    step_ = matrix_.solve(pushes);
    double fastest_fall = 1e-9;
    for (Side& side : sides_) {
      side.force_step += side.stiffness * side.sign * value_of(limits_[side.limit].sum, step_);
      const double force_rate = side.force_step / side.force;
      const double spare_rate = side.force_step / (side.price - side.force);
      side.room_step -= side.room * force_rate;
      side.breach_step += side.breach * spare_rate;
      fastest_fall = std::max({fastest_fall, -force_rate, spare_rate, -side.room_step / side.room,
                               -side.breach_step / side.breach});
    }
    return 1 / fastest_fall;
  }

  [[nodiscard]] double mean_product_after(double share) const {
    double products = 0;
    for (const Side& side : sides_) {
      const double force = side.force + share * side.force_step;
      products += (side.room + share * side.room_step) * force +
                  (side.breach + share * side.breach_step) * (side.price - force);
    }
    return products / (2 * static_cast<double>(sides_.size()));
  }

  void take_step(double share) {
    heights_ += share * step_;
    for (Side& side : sides_) {
      side.force += share * side.force_step;
      side.room += share * side.room_step;
      side.breach += share * side.breach_step;
    }
    left_to_mend_ *= 1 - share;
  }

  const RunOptions& run_;
  NewtonMatrix matrix_;
  std::vector<HeightLimit> limits_;
  Eigen::VectorXd heights_;
  /// What the wishes pull with when every height is zero, and what is left of that now.
  Eigen::VectorXd pull_;
  Eigen::VectorXd unbalanced_;
  Eigen::VectorXd step_;
  std::vector<double> per_limit_;
  std::vector<Side> sides_;
  /// The share of the start's errors in the equations that is still there.
  double left_to_mend_ = 1;
};

}  // namespace

std::vector<double> minimise_cost(HeightProblem problem, const RunOptions& run) {
  InteriorPoint method(problem, run);
  problem = {};
  return method.run();
}

}  // namespace talus
