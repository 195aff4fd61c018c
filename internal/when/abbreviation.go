package when

import (
	"fmt"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// AbbreviationError is a time whose zone abbreviation is not that of the given zone at that time.
type AbbreviationError struct {
	Abbreviation string
	Zone         *time.Location
	// Others are some zones that do use it then.
	Others []string
}

func (e *AbbreviationError) Error() string {
	return fmt.Sprintf("%s is not the name of the time in %s on that day", e.Abbreviation, e.Zone)
}

// commonZones are searched for advice. They are never taken unasked, since IST or CST name several.
var commonZones = []string{
	"America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Halifax", "America/Anchorage", "Pacific/Honolulu",
	"Europe/London", "Europe/Dublin", "Europe/Lisbon", "Europe/Berlin", "Europe/Athens", "Europe/Moscow", "Africa/Lagos", "Africa/Johannesburg",
	"Africa/Nairobi", "Asia/Jerusalem", "Asia/Karachi", "Asia/Kolkata", "Asia/Jakarta", "Asia/Shanghai", "Asia/Hong_Kong", "Asia/Manila",
	"Asia/Seoul", "Asia/Tokyo", "Australia/Perth", "Australia/Adelaide", "Australia/Brisbane", "Australia/Sydney", "Pacific/Auckland",
}

// abbreviated also tells apart the two readings of an hour that clocks show twice. It refuses
// PST in July, which some writers mean as it stands, and others as Pacific time.
func (r reading) abbreviated(zone *time.Location) (time.Time, error) {
	if t, ok := r.abbreviatedIn(zone); ok {
		return t, nil
	}
	others := slices.DeleteFunc(slices.Clone(commonZones), func(name string) bool {
		other, err := time.LoadLocation(name)
		if err != nil {
			return true
		}
		_, ok := r.abbreviatedIn(other)
		return !ok
	})
	return time.Time{}, recon.Usagef("cannot read %q: %w; write an offset like +03:00 in its place", r.text, &AbbreviationError{r.abbreviation, zone, others})
}

func (r reading) abbreviatedIn(zone *time.Location) (time.Time, bool) {
	for _, t := range instantsShowing(r.wall, zone) {
		if name, _ := t.In(zone).Zone(); name == r.abbreviation {
			return t, true
		}
	}
	return time.Time{}, false
}
