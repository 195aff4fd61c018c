package recon

// Rung is one level of the ladder.
type Rung int

// The rungs, widest first.
const (
	NoRung Rung = iota
	RungWindow
	RungHours
	RungCells
	RungSources
	RungIDs
	RungLog
)

// Task says what a query was for.
type Task string

// The tasks, in the order in which they run.
const (
	TaskInspect     Task = "inspect"
	TaskWatermark   Task = "watermark"
	TaskNullTimes   Task = "timeless"
	TaskCardinality Task = "variety"
	TaskDelay       Task = "delay"
	TaskTotals      Task = "totals"
	TaskRepeats     Task = "repeats"
	TaskUnkeyed     Task = "unkeyed"
	TaskHours       Task = "hours"
	TaskSeek        Task = "seek"
	TaskCells       Task = "cells"
	TaskSources     Task = "sources"
	TaskPack        Task = "pack"
	TaskPrefilter   Task = "sieve"
	TaskAntiJoin    Task = "anti_join"
	TaskSuperseded  Task = "superseded"
	TaskLookUp      Task = "look_up"
	TaskTwins       Task = "twins"
	TaskRetention   Task = "retention"
	TaskStages      Task = "stages"
	TaskAttempts    Task = "attempts"
	TaskCoverage    Task = "coverage"
	TaskUnmapped    Task = "unmapped"
	TaskEvidence    Task = "evidence"
)

// The tasks of the recheck before a resend.
const (
	TaskLoading Task = "loading"
	TaskRecheck Task = "last_look"
	TaskRecount Task = "recount"
	TaskRelated Task = "related"
	TaskTraffic Task = "traffic"
)

// TaskChanges is the scheduled run's search for the hours that changed.
const TaskChanges Task = "changes"
