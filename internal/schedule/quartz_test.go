package schedule_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestNumberedWeekdaysWithAQuestionMarkAreOfferedInNames(t *testing.T) {
	for expr, offer := range map[string]string{
		"0 0 6 ? * 2-6":    `write "0 0 6 ? * MON-FRI" or "0 0 6 ? * TUE-SAT"`,
		"0 6 ? * 1,7":      `write "0 6 ? * SUN,SAT" or "0 6 ? * MON,SUN"`,
		"0 0 6 ? * 6#3,2l": `write "0 0 6 ? * FRI#3,MONL" or "0 0 6 ? * SAT#3,TUEL"`,
		"0 0 6 ? * 6-2":    `write "0 0 6 ? * FRI-MON" or "0 0 6 ? * SAT-TUE"`,
		"0 0 6 ? * MON-5":  `write "0 0 6 ? * MON-THU" or "0 0 6 ? * MON-FRI"`,
		"0 0 6 ? * 3/2":    `write "0 0 6 ? * TUE,THU,SAT" or "0 0 6 ? * SUN,WED,FRI"`,
		"0 0 6 ? * 0-7":    `differently: "0 0 6 ? * SUN-SAT"`,
	} {
		spec := schedule.Spec{Kind: schedule.Cron, Expr: expr}
		requireRefusal(t, schedule.CheckNew(spec), "schedule_expr", offer)

		require.NoError(t, schedule.CheckNew(spec, schedule.Spec{Kind: schedule.Cron, Expr: " " + expr, Zone: "Asia/Tokyo"}), "it is stored")
		parse(t, spec)
	}

	requireRefusal(t, schedule.CheckNew(schedule.Spec{Kind: schedule.Sun, Expr: "sunrise ? * 2"}), "schedule_expr", `"sunrise ? * MON"`)

	for _, expr := range []string{"0 0 6 * * 2-6", "0 0 6 ? * MON-FRI", "0 0 6 ? * MON#2", "0 0 6 ? * */2", "0 0 6 15 * ?", "? 9"} {
		require.NoError(t, schedule.CheckNew(schedule.Spec{Kind: schedule.Cron, Expr: expr}), expr)
	}
}
