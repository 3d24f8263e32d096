// Package inred is Redis's data structures as a store inside your process:
// strings, hashes, lists, sets, sorted sets, streams, bitmaps, HyperLogLogs,
// places, filters and other sketches, with TTLs and one memory bound.
//
//	s, err := inred.New(inred.Options{MaxMemory: 256 << 20})
//	if err != nil {
//		return err
//	}
//	defer s.Close()
//
//	err = s.SetEx("code:1", "4711", 5*time.Minute)
//	code, err := s.Get("code:1") // ErrNotFound once it has expired
//
// Methods carry the names of Redis's commands and give Redis's answers. These
// rules hold for all of them:
//
//   - Each call is safe for concurrent use, and is atomic unless it says that it
//     works in steps, as [Store.ScanAll] and [Store.DelPrefix] do.
//   - Where Redis answers nil, the error is [ErrNotFound]. Otherwise a missing
//     key reads as an empty collection, and an emptied collection's key is gone.
//   - A key of another type gives [ErrWrongType].
//   - A call that returns an error has changed nothing, except with ErrNotDurable and
//     where BFInsert, CFInsert, DelPrefix and XReadGroup say so.
//   - Strings that a call returns never change, and it keeps none of your buffers.
//   - A listener, or the body of a loop over one of the iterators, may call the
//     store. So may the function given to [Store.Atomic], for other keys.
//
// # Where to start
//
// The commands of a family share a prefix, and [Tx] has the same commands as [Store].
//
//   - Strings and counters: [Store.Get], [Store.SetArgs], [Store.MGet], [Store.IncrBy]
//   - Keys and TTLs: [Store.Rename], [Store.Expire], [Store.ScanAll]
//   - Bounds and eviction: [Options], [Policy], [Store.Stats]
//   - Several steps as one: [Store.Atomic], [Store.Watch]
//   - Hashes: [Store.HSet], [Store.HExpire]
//   - Lists: [Store.LPush], [Store.BLPop], [Store.Sort]
//   - Sets: [Store.SAdd], [Store.SInter]
//   - Sorted sets: [Store.ZAdd], [Range]
//   - Bitmaps, distinct counts and filters: [Store.SetBit], [Store.PFAdd], [Store.BFAdd], [Store.CFAdd]
//   - Top items, frequencies and quantiles: [Store.TopKAdd], [Store.CMSIncrBy], [Store.TDigestAdd]
//   - Places: [Store.GeoSearch]
//   - Streams: [Store.XAdd], [Store.XReadGroup]
//   - Messages and events: [Store.Subscribe], [Store.Events]
//   - Snapshots: [Store.Save], [Store.Dump]
package inred
