#pragma once

#include "detect/plan.hpp"
#include "scan/tracks.hpp"

namespace kalta::scanning {

/// Adds to a channel's notes what the detector made of it, and where the plan saved time.
void note_examination(const detect::Channel& channel, const detect::Plan& plan, Source& source);

/// Appends a phrase for whatever keeps the channel from being called normal.
void note_blind_spots(const detect::Channel& channel, const Source& source, Notes& unexamined);

/// Appends the notes of all channels. One that all share is given once.
void merge_notes(const Tracks& tracks, Notes& notes);

}  // namespace kalta::scanning
