package e2e

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// The report and the exported lines, as a user's script would declare them.

type sides[T any] struct {
	Sender   T `json:"sender"`
	Receiver T `json:"receiver"`
}

type report struct {
	Format  int    `json:"format"`
	Pair    string `json:"pair"`
	Verdict string `json:"verdict"`
	Window  struct {
		period
		CheckedUntil time.Time `json:"checked_until"`
	} `json:"window"`
	Watermark   time.Time `json:"watermark"`
	Compare     string    `json:"compare"`
	NotCompared []string  `json:"not_compared"`
	Totals      sides[struct {
		totals
		Delay map[string]float64 `json:"delay_seconds"`
	}] `json:"totals"`
	EventTotals sides[eventSum] `json:"event_totals"`
	OtherPeriod struct {
		Events int `json:"events"`
		sides[eventSum]
	} `json:"other_period"`
	ImpactByStatus map[string]map[string]money `json:"impact_by_status"`
	Findings       findings                    `json:"findings"`
	Mismatches     map[string]int              `json:"status_mismatch_kinds"`
	Replays        int                         `json:"replays"`
	InFlight       int                         `json:"in_flight"`
	Unseen         int                         `json:"in_flight_unseen"`
	Impact         map[string]money            `json:"impact"`
	Incident       period                      `json:"incident"`
	FirstSegment   *cell                       `json:"first_segment"`
	Hours          []struct {
		Hour time.Time  `json:"hour"`
		Rows sides[int] `json:"rows"`
	} `json:"hours"`
	Ledger struct {
		Totals    sides[sum] `json:"totals"`
		Unmatched sides[sum] `json:"leftovers"`
		Lines     []struct {
			Class string `json:"class"`
			sides[sum]
		} `json:"lines"`
		Unexplained *int `json:"unexplained"`
	} `json:"ledger"`
	Unmapped sides[*unmapped] `json:"unmapped_statuses"`
	Warnings []string         `json:"warnings"`
	Notes    []string         `json:"notes"`
	Trail    []step           `json:"trail"`
	Files    map[string]struct {
		Rows   int    `json:"rows"`
		SHA256 string `json:"sha256"`
	} `json:"files"`
}

type totals struct {
	Rows              int            `json:"rows"`
	UniqueIDs         int            `json:"unique_ids"`
	ByEventType       map[string]int `json:"by_event_type"`
	ByStatusVersion   map[string]int `json:"by_status_version"`
	AmountMinor       money          `json:"amount_minor"`
	MinOccurredAt     time.Time      `json:"min_occurred_at"`
	MaxOccurredAt     time.Time      `json:"max_occurred_at"`
	WithoutClickID    int            `json:"without_click_id"`
	WithoutEventID    int            `json:"without_event_id"`
	WithoutOccurredAt int            `json:"without_occurred_at"`
	Duplicates        int            `json:"duplicates"`
	Conflicts         int            `json:"conflicts"`
}

type findings struct {
	Missing        int `json:"missing"`
	Rekeyed        int `json:"rekeyed"`
	Unproven       int `json:"unproven"`
	Extra          int `json:"extra"`
	Duplicate      int `json:"duplicate"`
	Conflict       int `json:"conflict"`
	StatusMismatch int `json:"status_mismatch"`
	Changed        int `json:"changed"`
	Unkeyed        int `json:"unkeyed"`
}

type sum struct {
	Rows        int   `json:"rows"`
	AmountMinor money `json:"amount_minor"`
}

type eventSum struct {
	Events      int    `json:"events"`
	AmountMinor *money `json:"amount_minor"`
}

type period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

type cell struct {
	Hour time.Time `json:"hour"`
	Type string    `json:"event_type"`
	Geo  string    `json:"geo"`
}

type step struct {
	Rung      int    `json:"rung"`
	Task      string `json:"task"`
	QueryID   string `json:"query_id"`
	SQL       string `json:"sql"`
	RowsRead  int    `json:"rows_read"`
	Note      string `json:"note"`
	Side      string `json:"side"`
	Examined  int    `json:"examined"`
	Differing int    `json:"differing"`
	Attempt   int    `json:"attempt"`
	Abridged  bool   `json:"abridged"`
}

type missingLine struct {
	ID       string    `json:"event_id"`
	At       time.Time `json:"occurred_at"`
	Version  version   `json:"status_version"`
	Status   string    `json:"status"`
	Amount   string    `json:"amount_minor"`
	Currency string    `json:"currency"`
	Type     string    `json:"event_type"`
	Geo      string    `json:"geo"`
	Source   string    `json:"sender_id"`
	Campaign string    `json:"campaign"`
	Click    string    `json:"click_id"`
	Hash     string    `json:"payload_hash"`
}

func lineOf(r row) missingLine {
	return missingLine{r.ID, r.At, versionOf(r), r.Status, r.Amount, r.Currency, r.Type, r.Geo, r.Source, r.Campaign, r.Click, r.Hash}
}

type rekeyedLine struct {
	ID        string `json:"event_id"`
	ArrivedAs string `json:"arrived_as"`
}

type extraLine struct {
	ID       string `json:"event_id"`
	ReplayOf string `json:"replay_of"`
}

type duplicateLine struct {
	Side     string  `json:"side"`
	ID       string  `json:"event_id"`
	Version  version `json:"status_version"`
	Copies   int     `json:"copies"`
	Payloads int     `json:"payloads"`
}

type mismatchLine struct {
	ID              string  `json:"event_id"`
	Kind            string  `json:"kind"`
	SenderVersion   version `json:"sender_version"`
	SenderStatus    string  `json:"sender_status"`
	ReceiverVersion version `json:"receiver_version"`
	ReceiverStatus  string  `json:"receiver_status"`
}

type changedLine struct {
	ID      string   `json:"event_id"`
	Version version  `json:"status_version"`
	Fields  []string `json:"fields"`
}

// version is digits: the integer, or a time's seconds since 1970. None is empty.
type version string

func versionOf(r row) version {
	if r.Version == 0 {
		return ""
	}
	return version(strconv.FormatInt(r.Version, 10))
}

func (v *version) UnmarshalJSON(data []byte) error {
	switch text := string(data); {
	case text == "null":
	case strings.HasPrefix(text, `"`):
		var t time.Time
		if err := json.Unmarshal(data, &t); err != nil {
			return fmt.Errorf("a version is a number or a time: %w", err)
		}
		*v = version(epoch(t))
	default:
		*v = version(text)
	}
	return nil
}

// money holds decimal strings. A sum of 0 has no key, so that equal money is equal maps.
type money map[string]string

func (m money) add(key string, amount *big.Rat) {
	total := new(big.Rat).Set(amount)
	if before, ok := new(big.Rat).SetString(m[key]); ok {
		total.Add(total, before)
	}
	m[key] = plain(total)
	if total.Sign() == 0 {
		delete(m, key)
	}
}

func (m *money) UnmarshalJSON(data []byte) error {
	var texts map[string]string
	if err := json.Unmarshal(data, &texts); err != nil {
		return err
	}
	*m = money{}
	for key, text := range texts {
		amount, ok := new(big.Rat).SetString(text)
		if !ok {
			return fmt.Errorf("%q is no decimal", text)
		}
		m.add(key, amount)
	}
	return nil
}

func plain(amount *big.Rat) string {
	digits, _ := amount.FloatPrec()
	return amount.FloatString(digits)
}
