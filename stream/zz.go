package stream
func (s *Stream) DeliveryGrowth(group, consumer string, count int) int { return 0 }
