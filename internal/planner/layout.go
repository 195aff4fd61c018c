package planner

import (
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// layout is how one side spells times and versions in answers: as integers
// since 1970 in these units, with 0 for none.
type layout struct {
	Occurred, Recorded time.Duration
	Version            recon.VersionKind
	// Texts are the roles that a side's rows give as text, in order.
	Texts recon.Roles
	// Money lists the custom money roles, which rows give as text too.
	Money recon.Roles
	// MapsStatuses adds the stored status to a side's rows.
	MapsStatuses bool
}

func (l layout) occurredAt(ticks int64) time.Time { return timeOf(ticks, l.Occurred) }
func (l layout) recordedAt(ticks int64) time.Time { return timeOf(ticks, l.Recorded) }

func (l layout) period(first, last int64) recon.Period {
	return recon.Period{Start: l.occurredAt(first), End: l.occurredAt(last)}
}

func timeOf(ticks int64, unit time.Duration) time.Time {
	if ticks == 0 {
		return time.Time{}
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(unit)).UTC()
}

func parseAmount(text string) (decimal.Decimal, error) {
	amount, err := decimal.NewFromString(text)
	if err != nil {
		return amount, fmt.Errorf("reading an amount from ClickHouse: %w", err)
	}
	return amount, nil
}
