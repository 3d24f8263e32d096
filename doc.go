// Package inred is Redis's data structures as a store inside your process:
// strings, hashes, lists, sets, sorted sets, streams, bitmaps, HyperLogLogs,
// Bloom filters and places, with TTLs and one memory bound.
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
//   - Each call is atomic, and safe for concurrent use.
//   - Where Redis answers nil, the error is [ErrNotFound]. Otherwise a missing
//     key reads as an empty collection, and an emptied collection's key is gone.
//   - A key of another type gives [ErrWrongType].
//   - A call that returns an error has changed nothing, except with [ErrNotDurable].
//   - Strings that a call returns are yours for good, and it keeps none of your buffers.
//   - Your code runs under a lock only inside [Store.Atomic]. A listener, or the
//     body of a loop over one of the iterators, may call the store.
package inred
