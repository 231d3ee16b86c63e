// Package report adds up what became of a month's mails. It needs no database.
package report

import (
	"maps"
	"slices"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// Exclusions are how many people were excluded for each reason.
type Exclusions map[notificationv1.ExclusionReason]int32

// Day returns a day of a report. Those of its excluded whose reason was not kept get the unspecified one.
func Day(run *notificationv1.Run, known Exclusions) *notificationv1.ReportDay {
	all, unexplained := Exclusions{}, run.GetCounts().GetExcluded()

	for reason, count := range known {
		all[reason] = count
		unexplained -= count
	}

	if unexplained > 0 {
		all[notificationv1.ExclusionReason_EXCLUSION_REASON_UNSPECIFIED] = unexplained
	}

	return &notificationv1.ReportDay{Run: run, Exclusions: all.encode()}
}

// Sum returns the report of those days.
func Sum(month string, days ...*notificationv1.ReportDay) *notificationv1.Report {
	sums, exclusions := &notificationv1.RecipientCounts{}, Exclusions{}
	report := &notificationv1.Report{Month: month, Counts: sums, Days: days}

	for _, day := range days {
		run := day.GetRun()
		counts := run.GetCounts()

		sums.Total += counts.GetTotal()
		sums.Pending += counts.GetPending()
		sums.Sending += counts.GetSending()
		sums.Sent += counts.GetSent()
		sums.Rejected += counts.GetRejected()
		sums.Unknown += counts.GetUnknown()
		sums.Excluded += counts.GetExcluded()

		for _, excluded := range day.GetExclusions() {
			exclusions[excluded.GetReason()] += excluded.GetCount()
		}

		if isLost(run) {
			report.LostDayCount++
		}

		if leftUnmailed(run) {
			report.NotMailedCount += counts.GetPending()
		}
	}

	report.Exclusions = exclusions.encode()

	return report
}

func isLost(run *notificationv1.Run) bool {
	return run.GetStage() == notificationv1.RunStage_RUN_STAGE_MISSED
}

// leftUnmailed reports whether a day's pending people are known to have had no mail, and will get none.
func leftUnmailed(run *notificationv1.Run) bool {
	ended := run.GetStatus() == notificationv1.RunStatus_RUN_STATUS_CANCELLED || isLost(run) || run.GetPurgedAt() != nil

	return ended && !run.GetOutcomeUnknown()
}

func (e Exclusions) encode() []*notificationv1.ExclusionCount {
	return list.Map(slices.Sorted(maps.Keys(e)), func(reason notificationv1.ExclusionReason) *notificationv1.ExclusionCount {
		return &notificationv1.ExclusionCount{Reason: reason, Count: e[reason]}
	})
}
