package monitor

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// cacheFormat changes with the meaning of anything in a dayCache. A cache of another format counts as empty.
const cacheFormat = 1

// dayCache is what has been proven of one day. To lose it costs a drill, and changes no answer.
type dayCache struct {
	// Rules are those that the results stand under.
	Rules string
	// Results are by the hour's start in Unix seconds.
	Results map[int64]ladder.HourResult
	// Spread is the furthest apart that the rows of one examined event are. With none, each hour stands alone.
	Spread time.Duration
	// Related is the checksum of the rows in other hours that the last full drill took into account.
	Related uint64
}

func (c *dayCache) result(hour time.Time) (ladder.HourResult, bool) {
	result, cached := c.Results[hour.Unix()]
	return result, cached
}

// rules covers what gives the same rows another result. Thresholds do not.
func (j *Job) rules() string {
	p := j.Pair
	text := fmt.Append(nil, cacheFormat, p.Zone, p.Compare, p.Ignore, p.Margin, p.MaxLateness, p.SplitBy, p.Tolerance, p.CustomRoles)
	for _, side := range recon.BothSides {
		s := p.Sides.Of(side)
		text = fmt.Append(text, s.Table, s.Where, s.Columns, s.Exponents, s.Statuses)
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))
}

// cacheOf returns a day's cache, and keeps it for the round if the day is recent.
func (r *round) cacheOf(ctx context.Context, day recon.Window) (*dayCache, error) {
	if cache := r.caches[day.Start.Unix()]; cache != nil {
		return cache, nil
	}
	content, err := r.History.ReadCache(ctx, day.Start)
	if err != nil {
		return nil, err
	}
	cache := &dayCache{}
	if decodeCache(content, cache) != nil || cache.Rules != r.rules() {
		cache = &dayCache{Rules: r.rules(), Results: map[int64]ladder.HourResult{}}
	}
	// A run may have died, or lost to another, between writing the cache and the state.
	maps.DeleteFunc(cache.Results, func(_ int64, result ladder.HourResult) bool {
		h := r.record(result.Hour)
		return h == nil || h.Unchecked != "" || h.Rows != result.Rows || h.Fingerprints != result.Fingerprints ||
			h.InFlight != result.InFlight || h.Affected != result.Affected || !maps.Equal(h.Findings, result.Findings)
	})
	if day.End.After(r.recheckFrom()) {
		r.caches[day.Start.Unix()] = cache
	}
	return cache, nil
}

func decodeCache(content []byte, cache *dayCache) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return err
	}
	// The checksum is tested only at the end.
	plain, err := io.ReadAll(unzipped)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(plain)).Decode(cache)
}

func (r *round) writeCache(ctx context.Context, day recon.Window, cache *dayCache) error {
	var content bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&content, gzip.BestSpeed) // the level is valid
	if err := errors.Join(gob.NewEncoder(zipped).Encode(cache), zipped.Close()); err != nil {
		return fmt.Errorf("encoding the cache: %w", err)
	}
	return r.History.WriteCache(ctx, day.Start, content.Bytes())
}

// daysFrom lists the days that have a closed hour from a time on.
func (r *round) daysFrom(from time.Time) (days []recon.Window) {
	for day := when.DayOf(recon.Latest(from, r.start), r.Pair.Zone); day.Start.Before(r.closed); day = when.DayOf(day.End, r.Pair.Zone) {
		days = append(days, day)
	}
	return days
}

// recentResults returns the cached results of the recheck span's days, and of one more day.
func (r *round) recentResults(ctx context.Context, also *dayCache) (results []ladder.HourResult, err error) {
	caches := []*dayCache{also}
	for _, day := range r.daysFrom(r.recheckFrom()) {
		cache, err := r.cacheOf(ctx, day)
		if err != nil {
			return nil, err
		}
		if cache != also {
			caches = append(caches, cache)
		}
	}
	for _, cache := range caches {
		results = slices.AppendSeq(results, maps.Values(cache.Results))
	}
	return results, nil
}
