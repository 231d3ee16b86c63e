package automation

import (
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

// Preview is PreviewSchedule for those who have no database.
func Preview(request *automationv1.PreviewScheduleRequest, now time.Time) (*automationv1.PreviewScheduleResponse, error) {
	return jobdef.Preview(request, now)
}
