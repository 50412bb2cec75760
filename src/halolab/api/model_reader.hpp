#pragma once

#include "halolab/api/domain.hpp"
#include "halolab/session/problem.hpp"

// From the library's arguments to a problem's terms, on the device. Only the ModelReader
// is collective.
namespace halolab {

// It refers to its arguments. The fields that it reads are copies.
class ModelReader final : public EquationReader {
 public:
  ModelReader(const DomainParts& domain, const Model& model);

  Outline outline() const override { return outline_; }
  void read_regions(int halo, Equation& equation) override;
  Field read_coefficient(Refusal::Of term, int halo, Allowed allowed,
                         const UnusedCells& unused) const override;
  Field read_face_coefficient(Along along) const override;
  void read_faces(const PerEdge<CellSet>& closed, Equation& equation) const override;

 private:
  const DomainParts& domain_;
  const Model& model_;
  Outline outline_;
};

void copy_array(const DomainParts& domain, const Array& array, const std::string& name,
                const Field& field, Allowed allowed, const UnusedCells& unused);

// Fills `held` as a Forcing wants it.
void read_held(const DomainParts& domain, const Field& regions, const CellValues& values,
               const Field& held);

std::string blame_argument(const Refusal& refusal);

}  // namespace halolab
