package exclusion_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/notification/exclusion"
)

func TestWhichExclusionsCanBeTakenBack(t *testing.T) {
	for standing, want := range map[exclusion.Standing]bool{
		{Reason: exclusion.Blocklisted}:                true,
		{Reason: exclusion.Removed}:                    true,
		{Reason: exclusion.Manual}:                     true,
		{Reason: exclusion.None}:                       false,
		{Reason: exclusion.NoEmail}:                    false,
		{Reason: exclusion.InvalidAddress}:             false,
		{Reason: exclusion.Erased}:                     false,
		{Reason: exclusion.ExternalAddress}:            false,
		{Reason: exclusion.Duplicate}:                  false,
		{Reason: exclusion.DryRun}:                     false,
		{Reason: exclusion.Overdue}:                    false,
		{Reason: exclusion.Manual, Erased: true}:       false,
		{Reason: exclusion.Manual, DayCancelled: true}: false,
		{Reason: exclusion.Manual, DayPassed: true}:    false,
	} {
		require.Equal(t, want, standing.Includable(), "%+v", standing)
	}
}
