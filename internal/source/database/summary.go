package database

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/timeset"
)

// during passes the side's rows of some of the time column's own seconds.
func (r *Reader) during(own timeset.Set) string { return allOf(r.where, r.occurred().within(own)) }

// Count counts the side's rows of some times.
func (r *Reader) Count(ctx context.Context, times timeset.Set) (int64, error) {
	text, err := r.one(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", r.from, r.during(r.occurred().clock.own(times))))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}

// second finds the second of one row, among those that pass a condition and in an order of their times. It is empty if there is no such row.
func (r *Reader) second(ctx context.Context, c *Column, condition, order string, skipped uint64) (found timeset.Set, err error) {
	sql := fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY 1 %s LIMIT 1 OFFSET %d", c.sql, r.from, allOf(condition, c.sql+" IS NOT NULL"), order, skipped)
	err = r.each(ctx, sql, func(row [][]byte) error {
		second, _, err := c.clock.read(row[0])
		found = timeset.Of(timeset.Span{From: second, To: max(second, earliest) + 1})
		return c.badValue(err)
	})
	return found, err
}

// ends narrows some seconds to those of the first row and the last.
func (r *Reader) ends(ctx context.Context, own timeset.Set) (timeset.Set, error) {
	first, err := r.second(ctx, r.occurred(), r.during(own), "ASC", 0)
	if err != nil {
		return nil, err
	}
	last, err := r.second(ctx, r.occurred(), r.during(own), "DESC", 0)
	return first.Union(last), err
}

// last narrows some seconds to those of the last so many rows.
func (r *Reader) last(ctx context.Context, own timeset.Set, rows uint64) (timeset.Set, error) {
	first, err := r.second(ctx, r.occurred(), r.during(own), "DESC", rows-1)
	if len(first) == 0 {
		return own, err
	}
	return own.Minus(timeset.Of(timeset.Span{From: timeset.First, To: first[0].From})), err
}

// written gives the condition for the rows that were written at some times, or for the last of those.
func (r *Reader) written(ctx context.Context, own timeset.Set, need planner.Need) ([]string, error) {
	untimed := timeset.Of(timeset.Span{From: timeset.First, To: 1})
	// Each clock dates the rows that pass its condition.
	clocks := map[*Column]string{r.occurred(): always}
	if need.Written.ByRecorded {
		recorded := r.role(recon.RecordedAt)[0]
		clocks = map[*Column]string{recorded: always, r.occurred(): recorded.within(recorded.clock.own(untimed))}
	}
	var conditions []string
	for c, dated := range clocks {
		times := c.clock.own(need.Written.Times.Minus(untimed))
		if need.Portion == planner.LastWritten {
			var err error
			if times, err = r.second(ctx, c, allOf(r.during(own), dated, c.within(times)), "DESC", 0); err != nil {
				return nil, err
			}
		}
		conditions = append(conditions, allOf(dated, c.within(times)))
	}
	return []string{anyOf(conditions...)}, nil
}

// HourSums gives each hour that has rows their number, and a checksum of their mapped columns in any order.
// It groups by quarters of an hour, since every zone's offset is a number of those.
func (r *Reader) HourSums(ctx context.Context, grid recon.Grid) (map[recon.Hour]recon.Checksum, error) {
	occurred := r.occurred()
	quarter := r.driver.quarterHour(occurred.sql)
	if perSecond := occurred.clock.perSecond; perSecond > 0 {
		quarter = r.driver.divided(occurred.sql, quarterHour*perSecond)
	}
	var mapped []string
	for i, value := range r.selection() {
		if r.Columns[i].Role != "" {
			mapped = append(mapped, value)
		}
	}
	rows, err := r.all(ctx, fmt.Sprintf("SELECT %s, count(*), %s FROM %s WHERE %s GROUP BY 1",
		quarter, r.driver.checksum(mapped), r.from, r.during(occurred.clock.own(timeset.OfWindows(grid.Window)))))
	if err != nil {
		return nil, err
	}
	hours := map[recon.Hour]recon.Checksum{}
	for _, row := range rows {
		number, badNumber := strconv.ParseInt(row[0], 10, 64)
		count, badCount := strconv.ParseUint(row[1], 10, 64)
		hashes, ok := new(big.Int).SetString(row[2], 10)
		if badNumber != nil || badCount != nil || !ok {
			return nil, fmt.Errorf("summing the hours of %s: unexpected answer %q", r.Name, row)
		}
		// A window that starts or ends inside a quarter has had the rest of it left out.
		start := time.Unix(occurred.clock.toUTC(number*quarterHour), 0)
		if start.Add(quarterHour*time.Second).After(grid.Start) && start.Before(grid.End) {
			sum := hours[grid.HourOf(start)]
			sum.Rows += count
			sum.Fingerprint += recon.Fingerprint(hashes.And(hashes, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
			hours[grid.HourOf(start)] = sum
		}
	}
	return hours, nil
}
