package templateview

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"docket/board"
	"docket/board/schedule"
	"docket/web/internal/views"
)

// ScheduleForm sets a new schedule of a template, or changes one.
type ScheduleForm struct {
	Template
	// Schedule is zero for a new one.
	Schedule schedule.Schedule
	Preview  Preview
	Draft    views.Draft
}

// Preview is the times that a form's fields would give, or what is wrong with them.
type Preview struct {
	Project, Cron, Problem string
	Next                   []time.Time
}

// byCron is the way to repeat that takes a cron line in place of plain terms.
const byCron schedule.Repeat = "cron"

const defaultCron = "0 9 * * 1-5"

func (p ScheduleForm) isNew() bool { return p.Schedule.ID == "" }

// Times holds the fields that say when it starts: as they were typed, or in a fresh form as they are stored.
func (p ScheduleForm) Times() url.Values {
	if p.Draft.Values != nil {
		return p.Draft.Values
	}
	line := cmp.Or(p.Schedule.Cron, defaultCron)
	plain, ok := schedule.PlainOf(line)
	if !ok {
		plain = schedule.Plain{Repeat: byCron, Hour: 9}
	}
	fields := url.Values{
		"repeat": {string(plain.Repeat)}, "cron": {line}, "time": {fmt.Sprintf("%02d:%02d", plain.Hour, plain.Minute)},
		"minute": {strconv.Itoa(plain.Minute)}, "day_of_month": {strconv.Itoa(cmp.Or(plain.DayOfMonth, 1))},
	}
	for _, day := range views.If(len(plain.Days) > 0, plain.Days, []time.Weekday{time.Monday}) {
		fields.Add("weekday", strconv.Itoa(int(day)))
	}
	return fields
}

// CronOf turns the fields of [ScheduleForm.Times] into a cron line.
func CronOf(fields url.Values) (string, error) {
	plain := schedule.Plain{Repeat: schedule.Repeat(fields.Get("repeat"))}
	if plain.Repeat == byCron {
		return fields.Get("cron"), nil
	}
	var err error
	if plain.Repeat == schedule.Hourly {
		plain.Minute, err = strconv.Atoi(fields.Get("minute"))
		if err != nil || plain.Minute < 0 || plain.Minute > 59 {
			return "", board.Invalid.Errorf("Give the minutes past the hour, from 0 to 59.")
		}
		return plain.Cron()
	}
	at, err := time.Parse("15:04", fields.Get("time"))
	if err != nil {
		return "", board.Invalid.Errorf("Give a time from 00:00 to 23:59.")
	}
	plain.Hour, plain.Minute = at.Hour(), at.Minute()
	plain.DayOfMonth, _ = strconv.Atoi(fields.Get("day_of_month")) // Cron refuses zero
	for _, text := range fields["weekday"] {
		if day, err := strconv.Atoi(text); err == nil {
			plain.Days = append(plain.Days, time.Weekday(day))
		}
	}
	return plain.Cron()
}

// shownPreview does not repeat a problem that the form's alert has just given.
func (p ScheduleForm) shownPreview() Preview {
	preview := p.Preview
	if p.Draft.Refusal != nil && p.Draft.Refusal.Message == preview.Problem {
		preview.Problem = "The next times will show here once that is corrected."
	}
	return preview
}

func (p ScheduleForm) inputs() map[string]string {
	if p.Draft.Values != nil {
		return TypedInputs(p.Draft.Values)
	}
	return p.Schedule.Inputs
}

// version is the one that the person knows of. A preview does not say that anything has changed, so it keeps the one that was sent.
func (p ScheduleForm) version() string {
	now := strconv.Itoa(views.If(p.isNew(), p.Version, p.Schedule.Version))
	if p.Draft.Refusal != nil && p.Draft.Refusal.Code == board.Conflict {
		return now
	}
	return p.Draft.ValueOr(VersionField, now)
}

var repeatOptions = views.WordOptions(map[schedule.Repeat]string{
	schedule.Hourly: "Every hour", schedule.Daily: "Every day", schedule.Weekdays: "Each weekday", schedule.Weekly: "Each week",
	schedule.Monthly: "Each month", byCron: "By a cron line",
}, schedule.Hourly, schedule.Daily, schedule.Weekdays, schedule.Weekly, schedule.Monthly, byCron)

func weekdayOptions() (options []views.Option) {
	for i := range 7 {
		day := (time.Monday + time.Weekday(i)) % 7
		options = append(options, views.Option{Value: strconv.Itoa(int(day)), Label: day.String()[:3]})
	}
	return options
}

func dayOfMonthOptions() (options []views.Option) {
	for day := 1; day <= 31; day++ {
		options = append(options, views.Option{Value: strconv.Itoa(day), Label: strconv.Itoa(day)})
	}
	return append(options, views.Option{Value: strconv.Itoa(schedule.LastDay), Label: "The last"})
}
