package main

import (
	"errors"
	"slices"
	"testing"

	"whrecon/internal/recon"
)

// Filters are refused as the user's mistake, or keep exactly the values that were typed.
func FuzzFilters(f *testing.F) {
	f.Add("geo=DE", "geo=DE")
	f.Add("campaign=a=b,\xff", "geo=")
	f.Add("status=x", "geo")
	f.Fuzz(func(t *testing.T, a, b string) {
		filters, err := parseFilters([]string{a, b}, recon.DefaultRoles)
		var got []string
		for _, filter := range filters {
			for _, value := range filter.Values {
				got = append(got, string(filter.Dimension)+"="+value)
			}
		}
		slices.Sort(got)
		if want := slices.Compact([]string{min(a, b), max(a, b)}); !errors.Is(err, recon.ErrUsage) && !slices.Equal(got, want) {
			t.Errorf("%q gave %q and %v", want, got, err)
		}
	})
}
