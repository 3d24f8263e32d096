package clients_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/recipes"
)

func TestCronSchedulesAQueueInTheLocalZone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone := time.FixedZone("east", 7*60)
		store, err := inred.New(inred.Options{Now: func() time.Time { return time.Now().In(zone) }})
		require.NoError(t, err)
		defer store.Close()
		queue, err := recipes.NewQueue(store, "jobs", recipes.QueueOptions{})
		require.NoError(t, err)
		schedule, err := cron.ParseStandard("10,25 * * * *")
		require.NoError(t, err)

		go func() { assert.NoError(t, queue.Repeat(t.Context(), "report", "job", schedule)) }()
		for _, want := range []string{"00:10:00", "00:25:00", "01:10:00"} {
			job, err := queue.Claim(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, store.Now().Format(time.TimeOnly))
			_, err = queue.Ack(job.ID)
			require.NoError(t, err)
		}
	})
}
