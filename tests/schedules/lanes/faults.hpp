// Faults that the back end can plant under the library. Each scenario names those that it must catch.
#pragma once

namespace schedules {

enum class Fault { none, mask_taken_anew, no_sync, match_ignores_key, shuffle_stays_home, torn_update };

inline const char* describe(Fault fault) {
  switch (fault) {
    case Fault::none: return "no fault";
    case Fault::mask_taken_anew: return "a ballot among whichever lanes are active";
    case Fault::no_sync: return "a sync that does not wait";
    case Fault::match_ignores_key: return "a match that ignores the key";
    case Fault::shuffle_stays_home: return "a shuffle that gives a lane its own value";
    case Fault::torn_update: return "an update that is a load and then a store";
  }
  return "";
}

inline Fault planted = Fault::none;

}  // namespace schedules
