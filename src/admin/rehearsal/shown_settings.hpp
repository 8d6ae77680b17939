#pragma once

#include "engine/step.hpp"

namespace millrace::admin {

/// It does something that is seen outside the run.
bool has_side_effects(const engine::StepDefinition& step);

/// The settings that the file gives the step, as an object, with this message's values in their templates.
/// Each `${NAME}` stays as it is written, and secret fields are left out. Throws where the step itself would for an
/// `undefined`.
Value shown_settings(const engine::Call& call);

}  // namespace millrace::admin
