package spool

import (
	"encoding/binary"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// Encoder builds a record. Records never outlive the process, so they carry no
// format number and are trusted when read.
type Encoder []byte

// Number appends n so that encoded numbers sort as numbers do.
func (e Encoder) Number(n uint64) Encoder { return binary.BigEndian.AppendUint64(e, n) }

// Small appends a number that is usually small.
func (e Encoder) Small(n uint64) Encoder { return binary.AppendUvarint(e, n) }

// Text appends s with its length.
func (e Encoder) Text(s string) Encoder { return append(e.Small(uint64(len(s))), s...) }

// Time appends t so that encoded times sort as times do.
func (e Encoder) Time(t time.Time) Encoder {
	return binary.BigEndian.AppendUint32(e.Number(uint64(t.Unix())^1<<63), uint32(t.Nanosecond()))
}

// Flag appends b.
func (e Encoder) Flag(b bool) Encoder {
	if b {
		return append(e, 1)
	}
	return append(e, 0)
}

// Version appends v.
func (e Encoder) Version(v recon.Version) Encoder { return e.Small(uint64(v.Kind)).Small(v.Bits) }

// Attempt appends a.
func (e Encoder) Attempt(a recon.Attempt) Encoder {
	return e.Time(a.At).Version(a.Version).Text(a.Answer).Text(a.Error)
}

// Delivery appends d.
func (e Encoder) Delivery(d recon.Delivery) Encoder {
	return e.Text(string(d.Class)).Small(d.Attempts).Attempt(d.Last)
}

// Event appends both sides' rows, without the ID.
func (e Encoder) Event(event *recon.Event) Encoder {
	e = e.Number(event.Key)
	for _, side := range recon.BothSides {
		rows := *event.Rows.Of(side)
		e = e.Small(uint64(len(rows)))
		for i := range rows {
			e = e.Row(&rows[i])
		}
	}
	return e
}

// Row appends one row.
func (e Encoder) Row(r *recon.Row) Encoder {
	e = e.Time(r.OccurredAt).Time(r.RecordedAt).Version(r.Version)
	e = e.Small(r.Copies).Number(r.Hash).Flag(r.Selected).Amount(r.Amount)
	e = e.MatchKeys(r.MatchKeys)
	e = e.Text(r.Status).Text(r.Currency).Text(r.ClickID).Text(r.PayloadHash).Text(string(r.Values))
	e = e.Flag(r.StatusMapped)
	if r.StatusMapped {
		e = e.Text(r.StoredStatus)
	}
	return e
}

// MatchKeys appends keys.
func (e Encoder) MatchKeys(keys recon.MatchKeys) Encoder {
	for _, key := range keys {
		e = e.Number(key)
	}
	return e
}

// Amount appends minor, and spares the usual whole number a trip through text.
func (e Encoder) Amount(minor decimal.NullDecimal) Encoder {
	switch d := minor.Decimal; {
	case !minor.Valid:
		return e.Flag(false).Text("")
	case d.Exponent() == 0 && d.NumDigits() <= 18:
		return e.Flag(true).Small(uint64(d.CoefficientInt64()))
	default:
		return e.Flag(false).Text(d.String())
	}
}

// Decoder reads what an Encoder built, in the same order. It holds a string so
// that the texts it returns share one allocation.
type Decoder struct{ rest string }

// Decode starts reading a record.
func Decode(record []byte) *Decoder { return &Decoder{string(record)} }

func (d *Decoder) take(n int) string {
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// Rest returns all that has not been read.
func (d *Decoder) Rest() string { return d.take(len(d.rest)) }

// Number reads what Encoder.Number wrote.
func (d *Decoder) Number() uint64 { return binary.BigEndian.Uint64([]byte(d.take(8))) }

// Small reads what Encoder.Small wrote.
func (d *Decoder) Small() uint64 {
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	d.take(size)
	return n
}

// Text reads what Encoder.Text wrote.
func (d *Decoder) Text() string { return d.take(int(d.Small())) }

// Time reads what Encoder.Time wrote.
func (d *Decoder) Time() time.Time {
	seconds := int64(d.Number() ^ 1<<63)
	return time.Unix(seconds, int64(binary.BigEndian.Uint32([]byte(d.take(4))))).UTC()
}

// Flag reads what Encoder.Flag wrote.
func (d *Decoder) Flag() bool { return d.take(1) == "\x01" }

// Version reads what Encoder.Version wrote.
func (d *Decoder) Version() recon.Version {
	return recon.Version{Kind: recon.VersionKind(d.Small()), Bits: d.Small()}
}

// Attempt reads what Encoder.Attempt wrote.
func (d *Decoder) Attempt() recon.Attempt {
	return recon.Attempt{At: d.Time(), Version: d.Version(), Answer: d.Text(), Error: d.Text()}
}

// Delivery reads what Encoder.Delivery wrote.
func (d *Decoder) Delivery() recon.Delivery {
	return recon.Delivery{Class: recon.DeliveryClass(d.Text()), Attempts: d.Small(), Last: d.Attempt()}
}

// Event reads what Encoder.Event wrote.
func (d *Decoder) Event(id string) *recon.Event {
	event := &recon.Event{ID: id, Key: d.Number()}
	for _, side := range recon.BothSides {
		rows := make([]recon.Row, d.Small())
		for i := range rows {
			rows[i] = d.Row()
		}
		*event.Rows.Of(side) = rows
	}
	return event
}

// Row reads what Encoder.Row wrote.
func (d *Decoder) Row() (r recon.Row) {
	r.OccurredAt, r.RecordedAt = d.Time(), d.Time()
	r.Version = d.Version()
	r.Copies, r.Hash, r.Selected = d.Small(), d.Number(), d.Flag()
	r.Amount = d.Amount()
	r.MatchKeys = d.MatchKeys()
	r.Status, r.Currency, r.ClickID, r.PayloadHash = d.Text(), d.Text(), d.Text(), d.Text()
	r.Values = recon.Values(d.Text())
	r.StatusMapped = d.Flag()
	if r.StatusMapped {
		r.StoredStatus = d.Text()
	}
	return r
}

// MatchKeys reads what Encoder.MatchKeys wrote.
func (d *Decoder) MatchKeys() (keys recon.MatchKeys) {
	for level := range keys {
		keys[level] = d.Number()
	}
	return keys
}

// Amount reads what Encoder.Amount wrote.
func (d *Decoder) Amount() decimal.NullDecimal {
	if d.Flag() {
		return decimal.NewNullDecimal(decimal.NewFromInt(int64(d.Small())))
	}
	if amount := d.Text(); amount != "" {
		return decimal.NewNullDecimal(decimal.RequireFromString(amount))
	}
	return decimal.NullDecimal{}
}
