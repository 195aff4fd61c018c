package recon

// Reason says why the receiver's table cannot prove that an absent event never arrived.
type Reason string

// The reasons.
const (
	// ReasonTTL means that the table's TTL may have removed the event's row.
	ReasonTTL Reason = "ttl"
	// ReasonDeleted means that its row is marked deleted, or may be among deleted rows that cannot be read.
	ReasonDeleted Reason = "deleted"
	// ReasonReplaced means that the engine may have merged its row with another event's.
	ReasonReplaced Reason = "replaced"
	// ReasonOutsideFilter means that its row does not pass the side's where, or the view's.
	ReasonOutsideFilter Reason = "outside_filter"
	// ReasonNotSearched means that a receiver's file, or a reply to a digest, does not cover every row that could hold it.
	ReasonNotSearched Reason = "not_searched"
	// ReasonFurtherOn means that a later stage of the funnel has the event, so it is a gap in the receiver's records.
	ReasonFurtherOn Reason = "further_on"
	// ReasonLaterStage means that a later stage could not be read, or cannot prove that the event never got there.
	ReasonLaterStage Reason = "later_stage"
)

// Meaning says what may have become of an event's row.
func (r Reason) Meaning() string {
	switch r {
	case ReasonTTL:
		return "the table's TTL may have removed it"
	case ReasonDeleted:
		return "the table has it marked as deleted, or may have"
	case ReasonReplaced:
		return "another row may have replaced it"
	case ReasonNotSearched:
		return "the file or reply may not cover the row that holds it"
	case ReasonFurtherOn:
		return "a later stage has it, so it must not be sent again"
	case ReasonLaterStage:
		return "a later stage may have it"
	default:
		return "it is stored outside the receiver's filter"
	}
}

// UnprovableSpan holds the events, by the sender's occurred_at, that could have arrived and left no row.
type UnprovableSpan struct {
	Window
	Reason Reason
}

// StageEvent is an event as another stage of a funnel has it.
type StageEvent struct {
	Stage string `json:"stage"`
	ID    string `json:"event_id"`
}
